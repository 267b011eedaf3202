package bot;

import io.grpc.Channel;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import zsir.v1.PlayRequest;
import zsir.v1.PlayResponse;
import zsir.v1.RefereeServiceGrpc;

/** Carries messages to and from the referee. You need not read or change this file. */
interface Connection {
  void send(PlayRequest request) throws IOException, InterruptedException;

  /** Returns null when the run is over. */
  PlayResponse receive() throws IOException, InterruptedException;

  /** Takes the local socket if one is offered, since it is many times quicker than gRPC. */
  static Connection open() throws IOException {
    String path = System.getenv().getOrDefault("ZSIR_SOCKET", "");
    if (!path.isEmpty()) {
      try {
        return new Local(SocketChannel.open(UnixDomainSocketAddress.of(path)));
      } catch (IOException unreachable) {
        // A container may hide it.
      }
    }
    String address = System.getenv().getOrDefault("ZSIR_ADDRESS", "");
    if (address.isEmpty()) {
      throw new IOException(
          "ZSIR_ADDRESS is not set. The arena starts this bot: run `zsir match . random`.");
    }
    return new Grpc(address);
  }

  /** Each message follows its length in four bytes. */
  final class Local implements Connection {
    private final SocketChannel socket;
    private final SelectionKey key;
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
    private ByteBuffer unread = ByteBuffer.allocate(64 * 1024).flip();

    Local(SocketChannel socket) throws IOException {
      this.socket = socket;
      // A blocking read would also wake each time that the referee reads.
      key = socket.configureBlocking(false).register(Selector.open(), SelectionKey.OP_READ);
    }

    @Override
    public void send(PlayRequest request) {
      byte[] bytes = request.toByteArray();
      unsent.writeBytes(ByteBuffer.allocate(4).putInt(bytes.length).array());
      unsent.writeBytes(bytes);
    }

    @Override
    public PlayResponse receive() throws IOException {
      if (!fill(4)) {
        return null;
      }
      int size = unread.getInt();
      if (!fill(size)) {
        return null;
      }
      int start = unread.position();
      unread.position(start + size);
      return PlayResponse.parser().parseFrom(unread.array(), start, size);
    }

    /** Sends the replies so far only if it has to wait. Returns false if the referee has gone. */
    private boolean fill(int size) {
      if (unread.remaining() >= size) {
        return true;
      }
      unread = size > unread.capacity() ? ByteBuffer.allocate(size).put(unread) : unread.compact();
      try {
        var replies = ByteBuffer.wrap(unsent.toByteArray());
        unsent.reset();
        while (replies.hasRemaining()) {
          if (socket.write(replies) == 0) {
            await(SelectionKey.OP_WRITE);
          }
        }
        while (unread.position() < size) {
          await(SelectionKey.OP_READ);
          if (socket.read(unread) < 0) {
            return false;
          }
        }
      } catch (IOException closed) {
        return false;
      }
      unread.flip();
      return true;
    }

    private void await(int operation) throws IOException {
      key.interestOps(operation).selector().select(ready -> {});
    }
  }

  /** gRPC and Netty are slow to load, so only this class uses them. */
  final class Grpc implements Connection {
    private final BlockingClientCall<PlayRequest, PlayResponse> stream;

    Grpc(String address) {
      stream = RefereeServiceGrpc.newBlockingV2Stub(dial(address)).play();
    }

    @Override
    public void send(PlayRequest request) throws IOException, InterruptedException {
      try {
        stream.write(request);
      } catch (StatusException e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    @Override
    public PlayResponse receive() throws IOException, InterruptedException {
      try {
        return stream.read();
      } catch (StatusException e) {
        throw new IOException(e.getMessage(), e);
      }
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
  }
}
