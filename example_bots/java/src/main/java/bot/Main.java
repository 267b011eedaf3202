package bot;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import zsir.v1.Answer;
import zsir.v1.Choice;
import zsir.v1.DealEnd;
import zsir.v1.Hello;
import zsir.v1.MatchEnd;
import zsir.v1.PlayRequest;
import zsir.v1.PlayResponse;
import zsir.v1.Question;
import zsir.v1.Ready;
import zsir.v1.Table;
import zsir.v1.Turn;

/** Replies to the referee. Your own code goes in {@link Strategy}. */
public final class Main {
  private static final Hello HELLO =
      Hello.newBuilder()
          .setProtocolVersion(1)
          .setToken(System.getenv().getOrDefault("ZSIR_TOKEN", ""))
          // If all that choose remembers is in its Memory, true here plays many times faster.
          .setInterleaved(false)
          // If it remembers nothing at all, true here is faster still.
          .setStateless(false)
          .build();
  private static final PlayRequest READY =
      PlayRequest.newBuilder().setReady(Ready.getDefaultInstance()).build();

  /** Those under [params] in bot.toml. */
  record Params(boolean search, int guesses) {}

  static final Params PARAMS =
      new Gson().fromJson(System.getenv().getOrDefault("ZSIR_PARAMS", "{}"), Params.class);

  /** The memory of each match under way, by the match's id. */
  private static final Map<String, Strategy.Memory> memories = new HashMap<>();

  public static void main(String[] args) throws InterruptedException {
    warmUp();
    try {
      play(Connection.open());
    } catch (IOException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
    System.exit(0);
  }

  /** Answers a made-up opening lead, so that classes load before any clock runs. */
  private static void warmUp() {
    var hand = List.of("7a", "9l", "Th", "Kb");
    var table = Table.newBuilder().setPlayers(2).setTarget(1).setMoveNumber(1).setStockSize(24);
    table.addAllCardPoints(List.of(0, 0)).addAllGamePoints(List.of(0, 0));
    var turn = Turn.newBuilder().addAllHand(hand).addAllLegal(hand).setTable(table);
    answer(Question.newBuilder().addTurns(turn.setMoveTimeMs(100)).build()).toByteArray();
    memories.clear();
  }

  private static void play(Connection referee) throws IOException, InterruptedException {
    referee.send(PlayRequest.newBuilder().setHello(HELLO).build());
    PlayResponse message;
    while ((message = referee.receive()) != null) {
      switch (message.getKindCase()) {
        case WELCOME -> referee.send(READY);
        case QUESTION -> referee.send(answer(message.getQuestion()));
        case DEAL_END -> {
          DealEnd end = message.getDealEnd();
          Strategy.dealEnded(end, memoryOf(end.getTable()));
        }
        case MATCH_END -> {
          MatchEnd end = message.getMatchEnd();
          memories.remove(end.getTable().getMatchId());
          if (!end.getReason().isEmpty()) {
            System.err.println(end.getReason());
          }
          referee.send(READY);
        }
        default -> {} // a kind newer than this bot
      }
    }
  }

  private static PlayRequest answer(Question question) {
    var answer = Answer.newBuilder().setNumber(question.getNumber());
    for (Turn turn : question.getTurnsList()) {
      try {
        answer.addChoices(
            PARAMS.search
                ? Search.choose(turn, PARAMS.guesses)
                : Strategy.choose(turn, memoryOf(turn.getTable())));
      } catch (Exception | AssertionError | StackOverflowError e) {
        // This forfeits that one match, and the arena shows you the stack trace.
        answer.addChoices(Choice.newBuilder().setError(stackTrace(e)));
      }
    }
    return PlayRequest.newBuilder().setAnswer(answer).build();
  }

  private static Strategy.Memory memoryOf(Table table) {
    if (HELLO.getStateless()) {
      return new Strategy.Memory(); // a stateless bot is not told when a match ends
    }
    return memories.computeIfAbsent(table.getMatchId(), id -> new Strategy.Memory());
  }

  private static String stackTrace(Throwable error) {
    var writer = new StringWriter();
    error.printStackTrace(new PrintWriter(writer));
    String trace = writer.toString();
    return trace.substring(0, Math.min(trace.length(), 4000)); // the arena shows no more than this
  }
}
