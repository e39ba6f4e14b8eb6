#pragma once

#include <cstddef>
#include <utility>

#include "warpline/core/clock.h"
#include "warpline/core/request.h"

namespace warpline {

/// A pipeline: requests leave in the order in which they came, none before it is due. The owner is woken when the
/// oldest falls due. If it leaves a due request behind, it must see to its own waking.
class DelayLine {
 public:
  explicit DelayLine(Clocked& owner) : owner_(owner) {}

  [[nodiscard]] Clocked& owner() const { return owner_; }
  [[nodiscard]] std::size_t size() const { return queue_.size(); }
  [[nodiscard]] bool empty() const { return first_due_ == kNever; }
  /// The oldest request, if it is due.
  [[nodiscard]] Request* due(Cycle now) { return now >= first_due_ ? &queue_.front() : nullptr; }

  void push(Request& request, Cycle due) {
    if (empty()) {
      first_due_ = due;
      owner_.wake_at(due);
    } else {
      queue_.back().next_due = due;
    }
    request.next_due = kNever;
    queue_.push_back(request);
  }

  Request& pop() {
    Request& request = take_front(queue_);
    first_due_ = request.next_due;  // Kept there so that the next request is not read before it has been prefetched.
    if (!empty()) {
      queue_.front().prefetch();
      if (first_due_ > owner_.clock().now()) owner_.wake_at(first_due_);
    }
    return request;
  }

  /// Makes a request the oldest, and due, without waking the owner.
  void put_back(Request& request) {
    request.next_due = std::exchange(first_due_, 0);
    queue_.push_front(request);
  }

 private:
  Cycle first_due_ = kNever;
  RequestQueue queue_;
  Clocked& owner_;
};

}  // namespace warpline
