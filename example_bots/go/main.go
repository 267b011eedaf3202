// A Zsírozás bot to start from. Try it: zsir match . random
//
// This file talks to the referee. The strategy is in strategy.go.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"bot/zsirv1"
)

// params are those under [params] in bot.toml.
var params struct {
	Search  bool
	Guesses int
}

func main() {
	if err := play(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// play says hello, then replies to the referee until the run is over.
func play() error {
	address := os.Getenv("ZSIR_ADDRESS")
	if address == "" {
		return errors.New("ZSIR_ADDRESS is not set. Let the arena start this bot: zsir match . random")
	}
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := zsirv1.NewRefereeServiceClient(conn).Play(context.Background())
	if err != nil {
		return err
	}

	request := &zsirv1.PlayRequest{Kind: &zsirv1.PlayRequest_Hello{Hello: &zsirv1.Hello{
		ProtocolVersion: 1,
		Token:           os.Getenv("ZSIR_TOKEN"),
		// If act remembers nothing between turns, true here plays many times faster.
		Stateless: false,
	}}}
	for {
		if request != nil {
			// io.EOF from Send means that the stream has ended. Recv then says why.
			if err := stream.Send(request); err != nil && err != io.EOF {
				return err
			}
		}
		message, err := stream.Recv()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		request = reply(message)
	}
}

// reply returns the reply to a message, or nil if it needs none.
func reply(message *zsirv1.PlayResponse) *zsirv1.PlayRequest {
	ready := &zsirv1.PlayRequest{Kind: &zsirv1.PlayRequest_Ready{Ready: &zsirv1.Ready{}}}

	switch kind := message.Kind.(type) {
	case *zsirv1.PlayResponse_Welcome:
		if err := json.Unmarshal([]byte(kind.Welcome.ParamsJson), &params); err != nil {
			log.Fatal("the parameters: ", err)
		}
		return ready
	case *zsirv1.PlayResponse_Question:
		answer := &zsirv1.Answer{Number: kind.Question.Number}
		strategy := act
		if params.Search {
			strategy = search
		}
		for _, turn := range kind.Question.Turns {
			answer.Choices = append(answer.Choices, strategy(turn))
		}
		return &zsirv1.PlayRequest{Kind: &zsirv1.PlayRequest_Answer{Answer: answer}}
	case *zsirv1.PlayResponse_MatchEnd:
		if reason := kind.MatchEnd.Reason; reason != "" {
			fmt.Fprintln(os.Stderr, reason)
		}
		return ready
	default: // a DealEnd, or a kind that is newer than this bot
		return nil
	}
}
