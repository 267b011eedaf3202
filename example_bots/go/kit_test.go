package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"bot/zsirv1"
)

// vector is a line of `zsir vectors`.
type vector struct {
	Name, Deck      string
	Players, Leader int
	GamePoints      [2]int `json:"game_points"`
	Hands           [][]string
	Steps           []struct {
		Seat, Holder  uint32
		Legal, Unseen []string
		Move          string
		Taken         bool
		Hands         [][]string
		TrickPoints   uint32    `json:"trick_points"`
		CardPoints    [2]uint32 `json:"card_points"`
	}
}

func TestTheArenasVectors(t *testing.T) {
	lines, err := exec.Command("zsir", "vectors").Output()
	if err != nil || len(lines) == 0 {
		t.Fatal("zsir vectors:", err)
	}
	for line := range bytes.Lines(lines) {
		var v vector
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		t.Run(fmt.Sprint(v.Players, " players, ", v.Name), func(t *testing.T) { check(t, v) })
	}
}

func check(t *testing.T, v vector) {
	deal, hands, number := NewDeal(strings.Fields(v.Deck), v.Players, v.Leader), v.Hands, 0
	same := func(what string, got, want any) {
		t.Helper()
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("move %d: %s is %v, not %v", number+1, what, got, want)
		}
	}
	table := &zsirv1.Table{Players: uint32(v.Players), CardPoints: []uint32{0, 0}}
	table.Trick = &zsirv1.Trick{Leader: uint32(v.Leader), Holder: uint32(v.Leader)}
	for ; number < len(v.Steps); number++ {
		step := v.Steps[number]
		same("the seat", deal.ToMove, step.Seat)
		same("over", deal.Over(), false)
		same("legal", deal.Legal(), step.Legal)

		turn := &zsirv1.Turn{Seat: step.Seat, Hand: hands[step.Seat], Table: table}
		same("unseen", Unseen(turn), step.Unseen)
		guess := Sample(turn, Random(turn))
		hidden := slices.Clone(guess.Stock)
		for seat := range v.Players {
			same("a hand", deal.Hand(seat), hands[seat])
			if seat != deal.ToMove {
				hidden = append(hidden, guess.Hand(seat)...)
			}
		}
		same("a sample's hidden cards", slices.Sorted(slices.Values(hidden)), slices.Sorted(slices.Values(step.Unseen)))
		same("a sample's own hand", guess.Hand(deal.ToMove), turn.Hand)
		guess.hands, guess.Stock = deal.hands, deal.Stock
		same("the rest of a sample", guess, deal)

		deal.Play(step.Move)
		same("the holder", deal.Holder, step.Holder)
		same("the card points", deal.CardPoints, step.CardPoints)
		trick := table.Trick
		trick.Plays = append(trick.Plays, &zsirv1.Play{Seat: step.Seat, Move: step.Move})
		trick.Holder, trick.Points, hands, table.CardPoints = step.Holder, step.TrickPoints, step.Hands, step.CardPoints[:]
		if step.Taken {
			table.Tricks, table.Trick = append(table.Tricks, trick), &zsirv1.Trick{Leader: step.Holder, Holder: step.Holder}
		}
	}
	same("over", deal.Over(), true)
	same("the game points", deal.GamePoints(), v.GamePoints)
}
