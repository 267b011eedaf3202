// Carries messages to and from the referee. You need not read or change this file.

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"

	"bot/zsirv1"
)

// A stream gives io.EOF once the referee has ended it.
type stream interface {
	Send(*zsirv1.PlayRequest) error
	Recv() (*zsirv1.PlayResponse, error)
}

// play says hello, and then sends each reply that is not nil, until the run is over.
func play(hello *zsirv1.Hello, reply func(*zsirv1.PlayResponse) *zsirv1.PlayRequest) error {
	referee, err := connect()
	if err != nil {
		return err
	}
	request := &zsirv1.PlayRequest{Kind: &zsirv1.PlayRequest_Hello{Hello: hello}}
	for {
		if request != nil {
			// If the stream has ended, Recv says why.
			if err := referee.Send(request); err != nil && err != io.EOF {
				return err
			}
		}
		message, err := referee.Recv()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		request = reply(message)
	}
}

// connect takes the local socket if one is offered, since it is many times quicker than gRPC.
func connect() (stream, error) {
	if path := os.Getenv("ZSIR_SOCKET"); path != "" {
		if socket, err := openSocket(path); err == nil {
			return socket, nil
		}
	}
	address := os.Getenv("ZSIR_ADDRESS")
	if address == "" {
		return nil, errors.New("ZSIR_ADDRESS is not set. Let the arena start this bot: zsir match . random")
	}
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return nil, err
	}
	return zsirv1.NewRefereeServiceClient(conn).Play(context.Background())
}

// On a localSocket, each message follows its length in four bytes.
type localSocket struct {
	file           *os.File
	reader         *bufio.Reader
	unsent, buffer []byte
}

// awaitInput lets a system wait more cheaply than a blocking read does.
var awaitInput = func(*os.File) {}

// openSocket avoids the package net, whose poller would wake a second thread for each message.
func openSocket(path string) (*localSocket, error) {
	descriptor, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(descriptor)
	if err := syscall.Connect(descriptor, &syscall.SockaddrUnix{Name: path}); err != nil {
		syscall.Close(descriptor)
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), path)
	return &localSocket{file: file, reader: bufio.NewReaderSize(file, 64<<10)}, nil
}

// Send only queues the request. Recv sends the queue when no more input is waiting.
func (s *localSocket) Send(request *zsirv1.PlayRequest) (err error) {
	s.unsent = binary.BigEndian.AppendUint32(s.unsent, uint32(proto.Size(request)))
	s.unsent, err = proto.MarshalOptions{}.MarshalAppend(s.unsent, request)
	return err
}

func (s *localSocket) Recv() (*zsirv1.PlayResponse, error) {
	if len(s.unsent) > 0 && s.reader.Buffered() == 0 {
		s.file.Write(s.unsent) // this fails only if the referee has gone, which reading shows
		s.unsent = s.unsent[:0]
		awaitInput(s.file)
	}
	if !s.read(4) || !s.read(int(binary.BigEndian.Uint32(s.buffer))) {
		return nil, io.EOF
	}
	message := &zsirv1.PlayResponse{}
	return message, proto.Unmarshal(s.buffer, message)
}

// read puts the next bytes in the buffer, and reports false if the referee has gone.
func (s *localSocket) read(size int) bool {
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	_, err := io.ReadFull(s.reader, s.buffer)
	return err == nil
}
