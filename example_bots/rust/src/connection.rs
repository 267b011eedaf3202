//! Carries messages to and from the referee. You need not read or change this file.

use std::{env, error::Error};

use percent_encoding::percent_decode_str;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;

use crate::proto::referee_service_client::RefereeServiceClient;
use crate::proto::{Hello, PlayRequest, PlayResponse, play_request::Kind as Request};

/// Says hello, and then sends each reply that there is, until the run is over.
pub fn play(
    hello: Hello,
    reply: impl FnMut(PlayResponse) -> Option<Request>,
) -> Result<(), Box<dyn Error>> {
    // The local socket is many times quicker than gRPC.
    #[cfg(unix)]
    if let Some(socket) = local::connect() {
        return local::play(&socket, hello, reply);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(play_over_grpc(hello, reply))
}

#[cfg(unix)]
mod local {
    use std::io::{BufReader, Read, Write};
    use std::os::{fd::AsRawFd, unix::net::UnixStream};

    use prost::Message;

    use super::*;

    pub fn connect() -> Option<UnixStream> {
        UnixStream::connect(env::var_os("ZSIR_SOCKET")?).ok()
    }

    /// Each message follows its length in four bytes.
    pub fn play(
        mut socket: &UnixStream,
        hello: Hello,
        mut reply: impl FnMut(PlayResponse) -> Option<Request>,
    ) -> Result<(), Box<dyn Error>> {
        let mut reader = BufReader::with_capacity(64 * 1024, socket);
        let (mut unsent, mut message) = (Vec::new(), Vec::new());
        let mut kind = Some(Request::Hello(hello));
        loop {
            if kind.is_some() {
                let request = PlayRequest { kind };
                unsent.extend((request.encoded_len() as u32).to_be_bytes());
                request.encode(&mut unsent)?;
            }
            if reader.buffer().is_empty() {
                _ = socket.write_all(&unsent); // if the referee has gone, reading shows it
                unsent.clear();
                await_input(socket);
            }
            if read_message(&mut reader, &mut message).is_err() {
                return Ok(());
            }
            kind = reply(PlayResponse::decode(message.as_slice())?);
        }
    }

    /// A blocking read would also wake each time that the referee reads.
    fn await_input(socket: &UnixStream) {
        let mut input = libc::pollfd { fd: socket.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the pointer is to one pollfd, which outlives the call.
        unsafe { libc::poll(&mut input, 1, -1) };
    }

    fn read_message(reader: &mut impl Read, message: &mut Vec<u8>) -> std::io::Result<()> {
        let mut length = [0; 4];
        reader.read_exact(&mut length)?;
        message.resize(u32::from_be_bytes(length) as usize, 0);
        reader.read_exact(message)
    }
}

async fn play_over_grpc(
    hello: Hello,
    mut reply: impl FnMut(PlayResponse) -> Option<Request>,
) -> Result<(), Box<dyn Error>> {
    let mut referee = RefereeServiceClient::new(endpoint()?.connect_lazy());
    let (sender, requests) = mpsc::unbounded_channel();
    // Sending fails only when the stream has ended. Reading from it then says why.
    let send = |kind| _ = sender.send(PlayRequest { kind: Some(kind) });

    // The call returns only once the referee has replied, so the Hello is queued first.
    send(Request::Hello(hello));
    let mut stream = referee.play(UnboundedReceiverStream::new(requests)).await?;
    while let Some(message) = stream.get_mut().message().await? {
        if let Some(request) = reply(message) {
            send(request);
        }
    }
    Ok(())
}

/// Where the referee listens. tonic needs a scheme before a host, and a socket's path decoded.
fn endpoint() -> Result<Endpoint, Box<dyn Error>> {
    let address = env::var("ZSIR_ADDRESS").unwrap_or_default();
    if address.is_empty() {
        let help = "ZSIR_ADDRESS is not set. Let the arena start this bot: zsir match . random";
        return Err(help.into());
    }
    let uri = if address.starts_with("unix:") {
        percent_decode_str(&address).decode_utf8()?.into_owned()
    } else {
        format!("http://{address}")
    };
    Ok(uri.parse()?)
}
