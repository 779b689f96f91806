// Each macro chooses a feature of C++. All are correct but UNGUARDED.
#include "serial.h"

#include <atomic>
#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <thread>

static std::atomic<long> last;

long serial_next(void)
{
#if defined STATIC_THROWS
    // The first initialisation throws, and the next caller tries again.
    static int attempts;
    for (;;) {
        try {
            static long step = attempts++ ? 1 : throw std::runtime_error("not yet");
            return last += step;
        } catch (const std::exception &) {
        }
    }
#elif defined CALL_ONCE
    static std::once_flag once;
    static long step, attempts;
    for (;;) {
        try {
            std::call_once(once, [] { step = attempts++ ? 1 : throw 1; });
            return last += step;
        } catch (int) {
        }
    }
#elif defined RETHROW
    std::exception_ptr caught;
    try {
        return std::stol("no number");
    } catch (...) {
        caught = std::current_exception();
    }
    try {
        std::rethrow_exception(caught);
    } catch (const std::invalid_argument &) {
        return ++last;
    }
#elif defined THREAD
    long number = 0;
    std::mutex mutex;
    std::condition_variable done;
    std::thread helper([&] {
        thread_local std::string own(40, 'x');
        std::lock_guard<std::mutex> guard(mutex);
        number = last += own.size() / 40;
        done.notify_one();
    });
    {
        std::unique_lock<std::mutex> guard(mutex);
        done.wait(guard, [&] { return number != 0; });
    }
    helper.join();
    return number;
#elif defined FUTURE
    return std::async(std::launch::async, [] { return ++last; }).get();
#elif defined SHARED || defined UNGUARDED
    static std::shared_timed_mutex mutex;
    static std::shared_ptr<long> current = std::make_shared<long>(0);
#ifdef SHARED
    std::unique_lock<std::shared_timed_mutex> guard(mutex);
    current = std::make_shared<long>(*current + 1);
    return *current;
#else
    std::shared_lock<std::shared_timed_mutex> guard(mutex);
    return ++*current;
#endif
#endif
}
