# Every .cpp file in this folder is part of the bot, except the kit's test.
CXXFLAGS = -std=c++17 -O2 -g -Wall -Wextra -pedantic
ifeq ($(origin CXX),default)
CXX = c++
endif

OBJECTS = $(patsubst %.cpp,%.o,$(filter-out kit_test.cpp,$(wildcard *.cpp)))

bot: $(OBJECTS)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

kit_test: kit_test.o kit.o json.o
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# The compiler lists each object's headers in a .d file, so an edit rebuilds only what it touches.
%.o: %.cpp Makefile
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard *.d)

.PHONY: test clean
test: kit_test
	zsir vectors | ./kit_test

clean:
	$(RM) bot kit_test *.o *.d
