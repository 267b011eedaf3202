// A list like std::vector, with room for a fixed number of items. It never allocates.
#pragma once

#include <stdexcept>

template <class Item, int capacity>
class List {
public:
    int size() const { return count; }
    bool empty() const { return count == 0; }

    Item *begin() { return items; }
    Item *end() { return items + count; }
    const Item *begin() const { return items; }
    const Item *end() const { return items + count; }

    // These throw std::out_of_range if there is no such item.
    Item &operator[](int index) { return items[checked(index)]; }
    const Item &operator[](int index) const { return items[checked(index)]; }
    Item &front() { return (*this)[0]; }
    Item &back() { return (*this)[count - 1]; }
    const Item &front() const { return (*this)[0]; }
    const Item &back() const { return (*this)[count - 1]; }

    bool contains(const Item &wanted) const {
        for (const Item &item : *this) {
            if (item == wanted) return true;
        }
        return false;
    }

    Item &push_back(const Item &item) {
        if (count == capacity) throw std::length_error("a List is full");
        return items[count++] = item;
    }

    Item pop_back() {
        Item last = back();
        count--;
        return last;
    }

    // Removes every item that equals this one, and keeps the order of the others.
    void remove(Item unwanted) {
        int kept = 0;
        for (const Item &item : *this) {
            if (item != unwanted) items[kept++] = item;
        }
        count = kept;
    }

private:
    int checked(int index) const {
        if (index < 0 || index >= count) throw std::out_of_range("an index is outside its List");
        return index;
    }

    Item items[capacity]{};
    int count = 0;
};
