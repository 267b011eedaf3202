package bot;

import static bot.Deal.PASS;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import zsir.v1.Call;
import zsir.v1.Choice;
import zsir.v1.DealEnd;
import zsir.v1.Trick;
import zsir.v1.Turn;

/** A Zsírozás bot to start from. Try it: zsir match . random */
final class Strategy {
  /** What you keep during one match. Each match starts with a new one. */
  static final class Memory {
    /** Your side's in the earlier deals, which a turn does not hold. */
    int cardPoints;
  }

  /** Called when a deal has been played out. */
  static void dealEnded(DealEnd end, Memory memory) {
    memory.cardPoints += end.getTable().getCardPoints(end.getSeat() % 2);
  }

  /**
   * Called for each of your turns. Return one of turn.getLegalList(), with a call or a note if you
   * like. A card is its rank and then its suit: "Th" is the ten of hearts.
   */
  static Choice choose(Turn turn, Memory memory) {
    Choice.Builder choice = pick(turn);
    choice.setCall(advise(turn, choice.getMove()));
    if (turn.getTable().getDealNumber() > 0 && turn.getTable().getTricksCount() == 0) {
      choice.setNote(memory.cardPoints + " card points in earlier deals");
    }
    return choice.build();
  }

  private static Choice.Builder pick(Turn turn) {
    Trick trick = turn.getTable().getTrick();
    int partners = trick.getPlaysCount() - 2; // the place of your partner's last play
    Call advice = partners >= 0 ? trick.getPlays(partners).getCall() : Call.CALL_UNSPECIFIED;
    boolean holding = trick.getHolder() % 2 == turn.getSeat() % 2; // also when you are to lead
    List<String> cards =
        turn.getLegalList().stream()
            .filter(move -> !move.equals(PASS))
            .sorted(Comparator.comparingInt(Strategy::cost))
            .toList();

    // A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    if (!holding && (trick.getPoints() > 0 || advice != Call.CALL_NO_BEAT)) {
      char led = rank(trick.getPlays(0).getMove());
      Optional<String> capture =
          cards.stream().filter(card -> rank(card) == '7' || rank(card) == led).findFirst();
      boolean worthASeven = trick.getPoints() > 0 || advice == Call.CALL_BEAT;
      if (capture.isPresent() && (worthASeven || cost(capture.get()) == 0)) {
        String note = "for " + trick.getPoints() + " points";
        return Choice.newBuilder().setMove(capture.get()).setNote(note);
      }
    }

    // You led, and an opponent holds the trick: you may let it go.
    if (turn.getLegalList().contains(PASS)) {
      return Choice.newBuilder().setMove(PASS);
    }

    Optional<String> fat = cards.stream().filter(card -> Deal.points(card) > 0).findFirst();
    if (fat.isPresent() && holding && advice == Call.CALL_GREASE) {
      return Choice.newBuilder().setMove(fat.get());
    }

    // Ideas: lead a rank that you hold twice, or search as Search.java does.
    return Choice.newBuilder().setMove(cards.get(0));
  }

  /** What to tell a partner who has yet to play in this circuit. */
  private static Call advise(Turn turn, String move) {
    Trick trick = turn.getTable().getTrick();
    if (turn.getTable().getPlayers() == 2 || move.equals(PASS) || trick.getPlaysCount() % 4 >= 2) {
      return Call.CALL_UNSPECIFIED;
    }
    char led = rank(trick.getPlaysCount() > 0 ? trick.getPlays(0).getMove() : move);
    List<String> captures =
        turn.getHandList().stream().filter(card -> rank(card) == '7' || rank(card) == led).toList();
    if (!captures.contains(move)) {
      return trick.getPoints() + Deal.points(move) > 0 ? Call.CALL_BEAT : Call.CALL_NO_BEAT;
    }
    boolean canCaptureAgain = captures.size() > 1;
    return canCaptureAgain ? Call.CALL_GREASE : Call.CALL_NO_GREASE;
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
