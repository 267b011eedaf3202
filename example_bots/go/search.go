package main

import (
	"slices"
	"time"

	"bot/zsirv1"
)

// search tries each move on many guesses at the hidden cards, and plays each guess out.
func search(turn *zsirv1.Turn) *zsirv1.Choice {
	deadline, rng, side := Deadline(turn), Random(turn), turn.Seat%2
	totals := make([]int, len(turn.Legal))
	for guesses := 0; guesses < params.Guesses && time.Now().Before(deadline); guesses++ {
		guess := Sample(turn, rng)
		for at, move := range turn.Legal {
			deal := guess
			byMerit := func(a, b string) int { return merit(&deal, a) - merit(&deal, b) }
			for deal.Play(move); !deal.Over(); {
				deal.Play(slices.MaxFunc(deal.Legal(), byMerit))
			}
			totals[at] += deal.CardPoints[side] + 40*min(1, deal.GamePoints()[side])
		}
	}
	return &zsirv1.Choice{Move: turn.Legal[slices.Index(totals, slices.Max(totals))]}
}

// merit is the rule of thumb by which every seat plays a guess out.
func merit(deal *Deal, move string) int {
	switch {
	case move == pass:
		return 0
	case deal.Led == 0:
		return 2*Points(move) - cost(move)
	case !deal.Holding() && deal.Captures(move):
		return 15 + deal.TrickPoints - cost(move)
	default:
		return -cost(move)
	}
}
