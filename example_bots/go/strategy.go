package main

import (
	"fmt"
	"slices"

	"bot/zsirv1"
)

// act is called for each of your turns. Return one of turn.Legal: "pass", or a card, which is its
// rank (789TUOKA) and then its suit (alhb). "Th" is the ten of hearts.
func act(turn *zsirv1.Turn) *zsirv1.Choice {
	trick := turn.Table.Trick
	holding := trick.Holder%2 == turn.Seat%2 // also true when you are to lead

	// A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
	if !holding {
		led := trick.Plays[0].Move[0]
		var captures []string
		for _, move := range turn.Legal {
			if move[0] == '7' || move[0] == led {
				captures = append(captures, move)
			}
		}
		if len(captures) > 0 {
			if card := cheapest(captures); trick.Points > 0 || cost(card) == 0 {
				return &zsirv1.Choice{Move: card, Note: fmt.Sprintf("for %d points", trick.Points)}
			}
		}
	}

	// You led, and an opponent holds the trick: you may let it go.
	if slices.Contains(turn.Legal, "pass") {
		return &zsirv1.Choice{Move: "pass"}
	}

	// Ideas: lead a rank that you hold twice, count Unseen(turn), or search as search.go does.
	return &zsirv1.Choice{Move: cheapest(turn.Legal)}
}

// cost is how much it hurts to give this card away.
func cost(card string) int {
	switch card[0] {
	case '7':
		return 20
	case 'A', 'T':
		return 10
	default:
		return 0
	}
}

func cheapest(cards []string) string {
	return slices.MinFunc(cards, func(a, b string) int { return cost(a) - cost(b) })
}
