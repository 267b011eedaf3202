package main

import (
	"fmt"
	"slices"

	"bot/zsirv1"
)

// Memory is what you keep during one match. Each match starts with an empty one.
type Memory struct {
	// Your side's in the earlier deals, which a turn does not hold.
	CardPoints uint32
}

// dealEnded is called when a deal has been played out.
func dealEnded(end *zsirv1.DealEnd, memory *Memory) {
	memory.CardPoints += end.Table.CardPoints[end.Seat%2]
}

// act is called for each of your turns. Return one of turn.Legal: "pass", or a card, which is its
// rank (789TUOKA) and then its suit (alhb). "Th" is the ten of hearts.
func act(turn *zsirv1.Turn, memory *Memory) *zsirv1.Choice {
	choice := pick(turn)
	choice.Call = advise(turn, choice.Move)
	if turn.Table.DealNumber > 0 && len(turn.Table.Tricks) == 0 {
		choice.Note = fmt.Sprintf("%d card points in earlier deals", memory.CardPoints)
	}
	return choice
}

func pick(turn *zsirv1.Turn) *zsirv1.Choice {
	trick := turn.Table.Trick
	holding := trick.Holder%2 == turn.Seat%2 // also true when you are to lead
	var advice zsirv1.Call                   // what your partner last called
	if played := len(trick.Plays); played >= 2 {
		advice = trick.Plays[played-2].Call
	}

	// A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
	if !holding && (trick.Points > 0 || advice != zsirv1.Call_CALL_NO_BEAT) {
		led := trick.Plays[0].Move[0]
		var captures []string
		for _, move := range turn.Legal {
			if move[0] == '7' || move[0] == led {
				captures = append(captures, move)
			}
		}
		if len(captures) > 0 {
			card := cheapest(captures)
			if trick.Points > 0 || cost(card) == 0 || advice == zsirv1.Call_CALL_BEAT {
				return &zsirv1.Choice{Move: card, Note: fmt.Sprintf("for %d points", trick.Points)}
			}
		}
	}

	// You led, and an opponent holds the trick: you may let it go.
	if slices.Contains(turn.Legal, "pass") {
		return &zsirv1.Choice{Move: "pass"}
	}

	fat := slices.IndexFunc(turn.Legal, isFat)
	if fat >= 0 && holding && advice == zsirv1.Call_CALL_GREASE {
		return &zsirv1.Choice{Move: turn.Legal[fat]}
	}

	// Ideas: lead a rank that you hold twice, count Unseen(turn), or search as search.go does.
	return &zsirv1.Choice{Move: cheapest(turn.Legal)}
}

// advise is what to tell a partner who has yet to play in this circuit.
func advise(turn *zsirv1.Turn, move string) zsirv1.Call {
	trick, led := turn.Table.Trick, move[0]
	if len(trick.Plays) > 0 {
		led = trick.Plays[0].Move[0]
	}
	captures := func(card string) bool { return card[0] == '7' || card[0] == led }
	capturesAgain := func(card string) bool { return card != move && captures(card) }
	switch {
	case turn.Table.Players == 2 || move == "pass" || len(trick.Plays)%4 >= 2:
		return zsirv1.Call_CALL_UNSPECIFIED
	case captures(move) && slices.ContainsFunc(turn.Hand, capturesAgain):
		return zsirv1.Call_CALL_GREASE
	case captures(move):
		return zsirv1.Call_CALL_NO_GREASE
	case trick.Points > 0 || isFat(move):
		return zsirv1.Call_CALL_BEAT
	default:
		return zsirv1.Call_CALL_NO_BEAT
	}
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

func isFat(card string) bool {
	return card[0] == 'A' || card[0] == 'T'
}

func cheapest(cards []string) string {
	return slices.MinFunc(cards, func(a, b string) int { return cost(a) - cost(b) })
}
