// A Zsírozás bot to start from. Try it: zsir match . random
//
// This file replies to the referee. The strategy is in strategy.go.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strings"

	"bot/zsirv1"
)

var hello = &zsirv1.Hello{
	ProtocolVersion: 1,
	Token:           os.Getenv("ZSIR_TOKEN"),
	// If all that act remembers is in its Memory, true here plays many times faster.
	Interleaved: false,
	// If it remembers nothing at all, true here is faster still.
	Stateless: false,
}

// params are those under [params] in bot.toml.
var params struct {
	Search  bool
	Guesses int
}

// memories has the Memory of each match under way, by the match's id.
var memories = map[string]*Memory{}

func main() {
	if err := play(hello, reply); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// reply returns the reply to a message, or nil if it needs none.
func reply(message *zsirv1.PlayResponse) *zsirv1.PlayRequest {
	switch kind := message.Kind.(type) {
	case *zsirv1.PlayResponse_Welcome:
		if err := json.Unmarshal([]byte(kind.Welcome.ParamsJson), &params); err != nil {
			log.Fatal("the parameters: ", err)
		}
	case *zsirv1.PlayResponse_Question:
		answer := &zsirv1.Answer{Number: kind.Question.Number}
		for _, turn := range kind.Question.Turns {
			answer.Choices = append(answer.Choices, choose(turn))
		}
		return &zsirv1.PlayRequest{Kind: &zsirv1.PlayRequest_Answer{Answer: answer}}
	case *zsirv1.PlayResponse_DealEnd:
		dealEnded(kind.DealEnd, memoryOf(kind.DealEnd.Table))
		return nil
	case *zsirv1.PlayResponse_MatchEnd:
		delete(memories, kind.MatchEnd.Table.MatchId)
		if reason := kind.MatchEnd.Reason; reason != "" {
			fmt.Fprintln(os.Stderr, reason)
		}
	default: // a kind that is newer than this bot
		return nil
	}
	return &zsirv1.PlayRequest{Kind: &zsirv1.PlayRequest_Ready{Ready: &zsirv1.Ready{}}}
}

// choose turns a panic into a forfeit of that one match, and the arena shows you the stack.
func choose(turn *zsirv1.Turn) (choice *zsirv1.Choice) {
	defer func() {
		if cause := recover(); cause != nil {
			report := fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())
			choice = &zsirv1.Choice{Error: strings.ToValidUTF8(report[:min(len(report), 4000)], "?")}
		}
	}()
	if params.Search {
		return search(turn)
	}
	return act(turn, memoryOf(turn.Table))
}

func memoryOf(table *zsirv1.Table) *Memory {
	memory := memories[table.MatchId]
	if memory == nil {
		memory = &Memory{}
		if !hello.Stateless { // a stateless bot is not told when a match ends
			memories[table.MatchId] = memory
		}
	}
	return memory
}
