// A C++ library with a mutex, a local static, virtual functions, containers and exceptions. It is
// correct when FIXED is defined.
#include "shelf.h"

#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

namespace store {

struct Item {
    virtual ~Item() = default;
    virtual int count() const { return 1; }
};

class Ledger {
public:
    Ledger() : name("a name that is too long to be stored inline") {}

    long record()
    {
        std::lock_guard<std::mutex> guard(mutex);
        return ++added;
    }

private:
    std::mutex mutex;
    std::string name;
    long added = 0;
};

Ledger &ledger()
{
    static Ledger only;
    return only;
}

} // namespace store

struct shelf {
    std::mutex mutex;
    std::vector<store::Item *> items{new store::Item};

    // On an empty shelf, the C++ library throws, and the unwinding releases the lock.
    int take()
    {
        std::unique_lock<std::mutex> guard(mutex);
        store::Item *item = items.at(items.size() - 1);
#ifndef FIXED
        guard.unlock(); // BUG: another thread can take and delete the same item
        guard.lock();
#endif
        int count = item->count();
        items.pop_back();
        delete item;
        return count;
    }
};

shelf *shelf_new(void)
{
    return new (std::nothrow) shelf;
}

void shelf_free(shelf *s)
{
    for (store::Item *item : s->items)
        delete item;
    delete s;
}

long shelf_put(shelf *s)
{
    std::lock_guard<std::mutex> guard(s->mutex);
    s->items.push_back(new store::Item);
    return store::ledger().record();
}

int shelf_take(shelf *s)
{
    try {
        return s->take();
    } catch (const std::out_of_range &) {
        return 0;
    }
}
