#pragma once

#include <future>
#include <memory>

namespace rollcall {

// Something that is shared with other threads, and whose owner can wait for them to let go of it.
// If the owner does not, the last of them destroys it.
template <class T>
class Lent {
 public:
  Lent() = default;
  explicit Lent(std::unique_ptr<T> thing) {
    std::promise<std::unique_ptr<T>> promise;
    returned_ = promise.get_future();
    // The promise is moved out, since a weak_ptr keeps a deleter alive.
    shared_ = {thing.release(), [promise = std::move(promise)](T* unused) mutable {
                 std::promise(std::move(promise)).set_value(std::unique_ptr<T>(unused));
               }};
  }

  const std::shared_ptr<T>& share() const { return shared_; }
  T& operator*() const { return *shared_; }
  T* operator->() const { return shared_.get(); }

  // Waits until nobody else holds it, and destroys it.
  void destroy() {
    shared_.reset();
    if (returned_.valid()) returned_.get();
  }

  // False, with nothing changed, if somebody holds it for longer than that.
  bool destroy_within(std::chrono::milliseconds patience) {
    const std::weak_ptr<T> held = shared_;
    shared_.reset();
    returned_.wait_for(patience);
    shared_ = held.lock();
    if (shared_) return false;
    destroy();
    return true;
  }

 private:
  std::future<std::unique_ptr<T>> returned_;
  std::shared_ptr<T> shared_;
};

}  // namespace rollcall
