package bot;

import com.google.gson.Gson;
import io.grpc.Channel;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.util.List;
import zsir.v1.Answer;
import zsir.v1.Choice;
import zsir.v1.Hello;
import zsir.v1.PlayRequest;
import zsir.v1.PlayResponse;
import zsir.v1.Question;
import zsir.v1.Ready;
import zsir.v1.RefereeServiceGrpc;
import zsir.v1.Table;
import zsir.v1.Turn;

/** The connection to the referee. Your own code goes in {@link Strategy}. */
public final class Main {
  /** Those under [params] in bot.toml. */
  record Params(boolean search, int guesses) {}

  static final Params PARAMS =
      new Gson().fromJson(System.getenv().getOrDefault("ZSIR_PARAMS", "{}"), Params.class);
  private static final PlayRequest READY =
      PlayRequest.newBuilder().setReady(Ready.getDefaultInstance()).build();

  public static void main(String[] args) throws InterruptedException {
    String address = System.getenv().getOrDefault("ZSIR_ADDRESS", "");
    if (address.isEmpty()) {
      fail("ZSIR_ADDRESS is not set. The arena starts this bot: run `zsir match . random`.");
    }
    warmUp();
    try {
      play(dial(address), System.getenv().getOrDefault("ZSIR_TOKEN", ""));
    } catch (StatusException e) {
      fail(e.getMessage());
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
  }

  /** Given a socket address instead of a name, gRPC never looks for a proxy. */
  private static Channel dial(String address) {
    NettyChannelBuilder builder;
    if (address.startsWith("unix:")) {
      // gRPC's newer URI parser rejects a path with an accented letter in it.
      System.setProperty("GRPC_ENABLE_RFC3986_URIS", "false");
      var socket = UnixDomainSocketAddress.of(URI.create(address).getPath());
      builder =
          NettyChannelBuilder.forAddress(socket)
              .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
              .withOption(ChannelOption.SO_KEEPALIVE, null) // only TCP has it
              .overrideAuthority("localhost");
    } else {
      URI uri = URI.create("//" + address);
      var socket = new InetSocketAddress(uri.getHost(), uri.getPort());
      builder = NettyChannelBuilder.forAddress(socket).channelType(NioSocketChannel.class);
    }
    var threads = new DefaultThreadFactory("grpc", /* daemon= */ true);
    var eventLoop = new MultiThreadIoEventLoopGroup(1, threads, NioIoHandler.newFactory());
    return builder.eventLoopGroup(eventLoop).usePlaintext().build();
  }

  /** Returns when the stream ends with OK, and throws on any other status. */
  private static void play(Channel channel, String token)
      throws InterruptedException, StatusException {
    var stream = RefereeServiceGrpc.newBlockingV2Stub(channel).play();

    // If choose remembers nothing between turns, true here plays many times faster.
    var hello = Hello.newBuilder().setProtocolVersion(1).setToken(token).setStateless(false);
    stream.write(PlayRequest.newBuilder().setHello(hello).build());

    PlayResponse message;
    while ((message = stream.read()) != null) {
      switch (message.getKindCase()) {
        case WELCOME -> stream.write(READY);
        case QUESTION -> stream.write(answer(message.getQuestion()));
        case MATCH_END -> {
          String reason = message.getMatchEnd().getReason();
          if (!reason.isEmpty()) {
            System.err.println(reason);
          }
          stream.write(READY);
        }
        default -> {} // a DealEnd, or a kind newer than this bot
      }
    }
  }

  private static PlayRequest answer(Question question) {
    var answer = Answer.newBuilder().setNumber(question.getNumber());
    for (Turn turn : question.getTurnsList()) {
      try {
        answer.addChoices(PARAMS.search ? Search.choose(turn, PARAMS.guesses) : Strategy.choose(turn));
      } catch (Exception | AssertionError | StackOverflowError e) {
        // This forfeits that one match, and the arena shows you the stack trace.
        answer.addChoices(Choice.newBuilder().setError(stackTrace(e)));
      }
    }
    return PlayRequest.newBuilder().setAnswer(answer).build();
  }

  private static String stackTrace(Throwable error) {
    var writer = new StringWriter();
    error.printStackTrace(new PrintWriter(writer));
    String trace = writer.toString();
    return trace.substring(0, Math.min(trace.length(), 4000)); // the arena shows no more than this
  }

  private static void fail(String message) {
    System.err.println(message);
    System.exit(1);
  }
}
