// The rules, and what a search needs of a turn. kit_test.go holds them to the arena's.

package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"bot/zsirv1"
)

const pass = "pass"

// Deal is a deal with every card known. Assigning it copies it.
type Deal struct {
	Players, Leader, Holder, ToMove int
	Led                             byte // the rank of the trick's first card, or 0 before the lead
	TrickPoints                     int
	CardPoints                      [2]int // by side, which is seat % 2
	Stock                           []string

	hands     [4][4]string
	held      [4]int
	hasATrick [2]bool
}

// NewDeal deals from a deck, top first.
func NewDeal(deck []string, players, leader int) Deal {
	d := Deal{Players: players, Leader: leader, Holder: leader, ToMove: leader, Stock: deck}
	d.draw()
	return d
}

// Points gives a move's card points.
func Points(move string) int {
	if move[0] == 'A' || move[0] == 'T' {
		return 10
	}
	return 0
}

func (d *Deal) Hand(seat int) []string { return d.hands[seat][:d.held[seat]] }

// Captures says whether this move would hold the trick. A lead does.
func (d *Deal) Captures(move string) bool { return d.Led == 0 || move[0] == '7' || move[0] == d.Led }

// Holding says whether the side to move holds the trick.
func (d *Deal) Holding() bool { return d.Holder%2 == d.ToMove%2 }

func (d *Deal) Over() bool { return d.Led == 0 && d.held[d.ToMove] == 0 }

// Legal gives the moves open to the seat to move.
func (d *Deal) Legal() []string {
	moves := slices.Clone(d.Hand(d.ToMove))
	if d.Led == 0 || d.ToMove != d.Leader {
		return moves
	}
	return append(slices.DeleteFunc(moves, func(card string) bool { return !d.Captures(card) }), pass)
}

// Play makes a move, which must be legal.
func (d *Deal) Play(move string) {
	if move == pass {
		d.take()
		return
	}
	seat := d.ToMove
	at := slices.Index(d.Hand(seat), move)
	copy(d.hands[seat][at:], d.hands[seat][at+1:])
	d.held[seat]--
	if d.Captures(move) {
		d.Holder = seat
	}
	if d.Led == 0 {
		d.Led = move[0]
	}
	d.TrickPoints += Points(move)
	d.ToMove = (seat + 1) % d.Players
	if d.ToMove == d.Leader && (d.Holding() || d.held[seat] == 0) {
		d.take()
	}
}

func (d *Deal) take() {
	d.CardPoints[d.Holder%2] += d.TrickPoints
	d.hasATrick[d.Holder%2] = true
	d.Leader, d.ToMove, d.Led, d.TrickPoints = d.Holder, d.Holder, 0, 0
	d.draw()
}

func (d *Deal) draw() {
	for seat := d.Leader; len(d.Stock) > 0 && d.held[seat] < 4; seat = (seat + 1) % d.Players {
		d.hands[seat][d.held[seat]], d.Stock = d.Stock[0], d.Stock[1:]
		d.held[seat]++
	}
}

// GamePoints gives what each side scores for a deal that is over.
func (d *Deal) GamePoints() (points [2]int) {
	winner := d.Holder % 2 // at 40 each, the last trick decides
	if d.CardPoints[winner] < 40 {
		winner = 1 - winner
	}
	switch {
	case !d.hasATrick[1-winner]:
		points[winner] = 3
	case d.CardPoints[winner] == 80:
		points[winner] = 2
	default:
		points[winner] = 1
	}
	return points
}

// Unseen gives the cards in other hands and in the stock.
func Unseen(turn *zsirv1.Turn) (unseen []string) {
	seen := slices.Clone(turn.Hand)
	for _, trick := range append(slices.Clone(turn.Table.Tricks), turn.Table.Trick) {
		for _, play := range trick.Plays {
			seen = append(seen, play.Move)
		}
	}
	for _, rank := range "789TUOKA" {
		for _, suit := range "alhb" {
			if card := string(rank) + string(suit); !slices.Contains(seen, card) {
				unseen = append(unseen, card)
			}
		}
	}
	return unseen
}

// Sample gives a deal that fits the turn, with the unseen cards shuffled into the hidden places.
func Sample(turn *zsirv1.Turn, rng *rand.Rand) Deal {
	table, trick, hidden := turn.Table, turn.Table.Trick, Unseen(turn)
	rng.Shuffle(len(hidden), func(i, j int) { hidden[i], hidden[j] = hidden[j], hidden[i] })
	d := Deal{
		Players: int(table.Players), Leader: int(trick.Leader), Holder: int(trick.Holder),
		ToMove: int(turn.Seat), TrickPoints: int(trick.Points),
		CardPoints: [2]int{int(table.CardPoints[0]), int(table.CardPoints[1])},
	}
	if len(trick.Plays) > 0 {
		d.Led = trick.Plays[0].Move[0]
	}
	for _, taken := range table.Tricks {
		d.hasATrick[taken.Holder%2] = true
	}
	for place := range d.Players {
		seat, size := (d.Leader+place)%d.Players, len(turn.Hand)
		if place < len(trick.Plays)%d.Players { // it has played in this circuit
			size--
		}
		hand := turn.Hand
		if seat != d.ToMove {
			hand, hidden = hidden[:size], hidden[size:]
		}
		d.held[seat] = copy(d.hands[seat][:], hand)
	}
	d.Stock = hidden
	return d
}

// Random gives numbers that are the same whenever this turn is repeated.
func Random(turn *zsirv1.Turn) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(turn.RandomSeed), uint64(turn.Table.MoveNumber)))
}

// Deadline says when to stop thinking, so as not to touch the reserve. Call it as the turn begins.
func Deadline(turn *zsirv1.Turn) time.Time {
	return time.Now().Add(time.Duration(turn.MoveTimeMs) * time.Millisecond * 3 / 4)
}
