CFLAGS = -std=c11 -O2 -g -Wall -Wextra -pedantic

bot: $(wildcard *.c *.h) Makefile
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(wildcard *.c) $(LDLIBS)

.PHONY: clean
clean:
	$(RM) bot
