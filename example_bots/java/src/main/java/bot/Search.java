package bot;

import static java.util.Comparator.comparingInt;

import java.util.Collections;
import java.util.HashMap;
import zsir.v1.Choice;
import zsir.v1.Turn;

/** Tries each move on many guesses at the hidden cards, and plays each guess out. */
final class Search {

  static Choice choose(Turn turn, int guesses) {
    long deadline = Deal.deadline(turn);
    var random = Deal.random(turn);
    var totals = new HashMap<String, Integer>();
    int side = turn.getSeat() % 2;
    for (int made = 0; made < guesses && System.nanoTime() - deadline < 0; made++) {
      Deal guess = Deal.sample(turn, random);
      for (String move : turn.getLegalList()) {
        Deal deal = guess.copy();
        deal.play(move);
        while (!deal.over()) {
          deal.play(Collections.max(deal.legal(), comparingInt(next -> merit(deal, next))));
        }
        totals.merge(
          move,
          deal.cardPoints[side] + 40 * Math.min(1, deal.gamePoints(side)),
          Integer::sum
        );
      }
    }
    String best = Collections.max(
      turn.getLegalList(),
      comparingInt(move -> totals.getOrDefault(move, 0))
    );
    return Choice.newBuilder().setMove(best).build();
  }

  /** The rule of thumb by which every seat plays a guess out. */
  private static int merit(Deal deal, String move) {
    if (move.equals(Deal.PASS)) {
      return 0;
    }
    if (deal.led == 0) {
      return 2 * Deal.points(move) - Strategy.cost(move);
    }
    return (
      (!deal.holding() && deal.captures(move) ? 15 + deal.trickPoints : 0) - Strategy.cost(move)
    );
  }
}
