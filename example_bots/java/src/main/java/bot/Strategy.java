package bot;

import static bot.Deal.PASS;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import zsir.v1.Choice;
import zsir.v1.Trick;
import zsir.v1.Turn;

/** A Zsírozás bot to start from. Try it: zsir match . random */
final class Strategy {
  /**
   * Called for each of your turns. Return one of turn.getLegalList(), with a call or a note if you
   * like. A card is its rank and then its suit: "Th" is the ten of hearts.
   */
  static Choice choose(Turn turn) {
    Trick trick = turn.getTable().getTrick();
    boolean holding = trick.getHolder() % 2 == turn.getSeat() % 2; // also when you are to lead
    List<String> cards =
        turn.getLegalList().stream()
            .filter(move -> !move.equals(PASS))
            .sorted(Comparator.comparingInt(Strategy::cost))
            .toList();

    // A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    if (!holding) {
      char led = rank(trick.getPlays(0).getMove());
      Optional<String> capture =
          cards.stream().filter(card -> rank(card) == '7' || rank(card) == led).findFirst();
      if (capture.isPresent() && (trick.getPoints() > 0 || cost(capture.get()) == 0)) {
        String note = "for " + trick.getPoints() + " points";
        return Choice.newBuilder().setMove(capture.get()).setNote(note).build();
      }
    }

    // You led, and an opponent holds the trick: you may let it go.
    if (turn.getLegalList().contains(PASS)) {
      return Choice.newBuilder().setMove(PASS).build();
    }

    // Ideas: lead a rank that you hold twice, search as Search.java does,
    // or advise your partner with setCall(Call.CALL_GREASE).
    return Choice.newBuilder().setMove(cards.get(0)).build();
  }

  /** How much it hurts to give this card away. */
  static int cost(String card) {
    return switch (rank(card)) {
      case '7' -> 20;
      case 'A', 'T' -> 10;
      default -> 0;
    };
  }

  private static char rank(String card) {
    return card.charAt(0);
  }
}
