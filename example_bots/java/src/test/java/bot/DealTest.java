package bot;

import static org.junit.Assert.assertEquals;

import com.google.gson.Gson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;
import zsir.v1.Table;
import zsir.v1.Turn;

public class DealTest {

  /** A line of `zsir vectors`. */
  record Vector(
    String name,
    int players,
    int leader,
    String deck,
    List<Integer> game_points,
    List<Step> steps
  ) {}

  record Step(
    int seat,
    List<String> legal,
    List<String> unseen,
    String move,
    int holder,
    int trick_points,
    boolean taken,
    List<List<String>> hands,
    List<Integer> card_points
  ) {}

  @Test
  public void theArenasVectors() throws Exception {
    Process zsir = new ProcessBuilder("zsir", "vectors").start();
    zsir
      .inputReader()
      .lines()
      .forEach(line -> check(new Gson().fromJson(line, Vector.class)));
    assertEquals(0, zsir.waitFor());
  }

  private static void check(Vector vector) {
    var deal = new Deal(List.of(vector.deck.split(" ")), vector.players, vector.leader);
    var table = Table.newBuilder().setPlayers(vector.players).addAllCardPoints(List.of(0, 0));
    table.getTrickBuilder().setLeader(vector.leader).setHolder(vector.leader);
    for (Step step : vector.steps) {
      String at =
        vector.name + ", move " + table.setMoveNumber(table.getMoveNumber() + 1).getMoveNumber();
      assertEquals(
        at,
        List.of(step.seat, step.legal, false),
        List.of(deal.toMove, deal.legal(), deal.over())
      );
      Turn turn = Turn.newBuilder()
        .setSeat(step.seat)
        .addAllHand(deal.hands.get(step.seat))
        .setTable(table)
        .build();
      assertEquals(at, step.unseen, Deal.unseen(turn));
      assertEquals(at, seenOf(deal), seenOf(Deal.sample(turn, Deal.random(turn)).copy()));

      deal.copy().play(deal.legal().get(0)); // which must not change it
      deal.play(step.move);
      var points = List.of(deal.cardPoints[0], deal.cardPoints[1]);
      assertEquals(
        at,
        List.of(step.holder, step.hands, step.card_points),
        List.of(deal.holder, deal.hands, points)
      );
      table.clearCardPoints().addAllCardPoints(points);
      table
        .getTrickBuilder()
        .setHolder(step.holder)
        .setPoints(step.trick_points)
        .addPlaysBuilder()
        .setMove(step.move);
      if (step.taken) {
        table.addTricks(table.getTrick()).clearTrick();
        table.getTrickBuilder().setLeader(step.holder).setHolder(step.holder);
      }
    }
    assertEquals(vector.name, true, deal.over());
    assertEquals(vector.name, vector.game_points, List.of(deal.gamePoints(0), deal.gamePoints(1)));
  }

  /** All that the seat to move knows of a deal. */
  private static List<Object> seenOf(Deal deal) {
    var hidden = new ArrayList<>(deal.stock);
    deal.hands.forEach(hidden::addAll);
    hidden.sort(null);
    var sizes = deal.hands.stream().map(List::size).toList();
    return List.of(
      deal.hands.get(deal.toMove),
      hidden,
      sizes,
      deal.leader,
      deal.holder,
      deal.toMove,
      deal.led,
      deal.trickPoints,
      Arrays.toString(deal.cardPoints),
      Arrays.toString(deal.hasATrick)
    );
  }
}
