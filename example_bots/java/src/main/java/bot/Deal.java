package bot;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import zsir.v1.Trick;
import zsir.v1.Turn;

/** The rules, and what a search needs of a turn. DealTest holds them to the arena's. */
final class Deal {

  static final String PASS = "pass";
  static final List<String> DECK = Stream.of("789TUOKA".split(""))
    .flatMap(rank -> Stream.of("alhb".split("")).map(suit -> rank + suit))
    .toList();

  final List<List<String>> hands = new ArrayList<>();
  /** Top first. It is never changed, so copies share it. */
  List<String> stock;
  int leader, holder, toMove, trickPoints;
  /** The rank of the trick's first card, or 0 before the lead. */
  char led;
  /** By side, which is seat % 2. */
  int[] cardPoints = new int[2];
  boolean[] hasATrick = new boolean[2];

  private Deal() {}

  /** Deals from a deck, top first. */
  Deal(List<String> deck, int players, int leader) {
    while (hands.size() < players) {
      hands.add(new ArrayList<>());
    }
    stock = deck;
    holder = leader;
    startTrick();
  }

  /** A deal that fits the turn, with the unseen cards shuffled into the hidden places. */
  static Deal sample(Turn turn, Random random) {
    var table = turn.getTable();
    Trick trick = table.getTrick();
    List<String> hidden = new ArrayList<>(unseen(turn));
    Collections.shuffle(hidden, random);
    var deal = new Deal();
    int players = table.getPlayers();
    for (int seat = 0; seat < players; seat++) {
      boolean hasPlayed =
        (seat - trick.getLeader() + players) % players < trick.getPlaysCount() % players;
      int size = seat == turn.getSeat() ? 0 : turn.getHandCount() - (hasPlayed ? 1 : 0);
      deal.hands.add(
        new ArrayList<>(seat == turn.getSeat() ? turn.getHandList() : hidden.subList(0, size))
      );
      hidden = hidden.subList(size, hidden.size());
    }
    deal.stock = hidden;
    deal.leader = trick.getLeader();
    deal.holder = trick.getHolder();
    deal.toMove = turn.getSeat();
    deal.trickPoints = trick.getPoints();
    deal.led = trick.getPlaysCount() == 0 ? 0 : trick.getPlays(0).getMove().charAt(0);
    deal.cardPoints = new int[] { table.getCardPoints(0), table.getCardPoints(1) };
    table.getTricksList().forEach(taken -> deal.hasATrick[taken.getHolder() % 2] = true);
    return deal;
  }

  Deal copy() {
    var copy = new Deal();
    hands.forEach(hand -> copy.hands.add(new ArrayList<>(hand)));
    copy.stock = stock;
    copy.leader = leader;
    copy.holder = holder;
    copy.toMove = toMove;
    copy.trickPoints = trickPoints;
    copy.led = led;
    copy.cardPoints = cardPoints.clone();
    copy.hasATrick = hasATrick.clone();
    return copy;
  }

  static int points(String move) {
    return move.charAt(0) == 'A' || move.charAt(0) == 'T' ? 10 : 0;
  }

  /** Whether this move would hold the trick. A lead does. */
  boolean captures(String move) {
    return led == 0 || move.charAt(0) == '7' || move.charAt(0) == led;
  }

  /** Whether the side to move holds the trick. */
  boolean holding() {
    return holder % 2 == toMove % 2;
  }

  boolean over() {
    return led == 0 && hands.get(toMove).isEmpty();
  }

  List<String> legal() {
    var moves = new ArrayList<>(hands.get(toMove));
    if (led != 0 && toMove == leader) {
      moves.removeIf(card -> !captures(card));
      moves.add(PASS);
    }
    return moves;
  }

  /** Makes a move, which must be legal. */
  void play(String move) {
    if (move.equals(PASS)) {
      take();
      return;
    }
    hands.get(toMove).remove(move);
    holder = captures(move) ? toMove : holder;
    led = led == 0 ? move.charAt(0) : led;
    trickPoints += points(move);
    toMove = (toMove + 1) % hands.size();
    if (toMove == leader && (holding() || hands.get(leader).isEmpty())) {
      take();
    }
  }

  private void take() {
    cardPoints[holder % 2] += trickPoints;
    hasATrick[holder % 2] = true;
    startTrick();
  }

  private void startTrick() {
    leader = toMove = holder;
    trickPoints = led = 0;
    int drawn = 0;
    for (
      int seat = leader;
      drawn < stock.size() && hands.get(seat).size() < 4;
      seat = (seat + 1) % hands.size()
    ) {
      hands.get(seat).add(stock.get(drawn++));
    }
    stock = stock.subList(drawn, stock.size());
  }

  /** What a side scores for a deal that is over. */
  int gamePoints(int side) {
    // At 40 each, the last trick decides.
    boolean won = cardPoints[side] > 40 || (cardPoints[side] == 40 && holder % 2 == side);
    return !won ? 0 : !hasATrick[1 - side] ? 3 : cardPoints[side] == 80 ? 2 : 1;
  }

  /** The cards in other hands and in the stock. */
  static List<String> unseen(Turn turn) {
    var seen = new HashSet<>(turn.getHandList());
    Stream.concat(
      turn.getTable().getTricksList().stream(),
      Stream.of(turn.getTable().getTrick())
    ).forEach(trick -> trick.getPlaysList().forEach(play -> seen.add(play.getMove())));
    return DECK.stream()
      .filter(card -> !seen.contains(card))
      .toList();
  }

  /** Numbers that are the same whenever this turn is repeated. */
  static Random random(Turn turn) {
    return new Random(((long) turn.getRandomSeed() << 16) | turn.getTable().getMoveNumber());
  }

  /** When to stop thinking, by System.nanoTime, so as not to touch the reserve. Call it first. */
  static long deadline(Turn turn) {
    return System.nanoTime() + turn.getMoveTimeMs() * 750_000L;
  }
}
