// Makes connection.go quicker on Linux. You need not read or change this file.

package main

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A blocking read also wakes each time that the referee reads, and makes Go's scheduler wake other
// threads. So a short wait is made without telling the scheduler, and the read does the rest.
func init() {
	awaitInput = func(file *os.File) {
		input := unix.PollFd{Fd: int32(file.Fd()), Events: unix.POLLIN}
		timeout := syscall.NsecToTimespec(int64(10 * time.Millisecond))
		syscall.RawSyscall6(syscall.SYS_PPOLL,
			uintptr(unsafe.Pointer(&input)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
	}
}
