#pragma once

#include <cstddef>

#include "warpline/core/clock.h"
#include "warpline/core/request.h"

namespace warpline {

/// A pipeline: requests leave in the order in which they came, none before it is due. The owner is woken when the
/// oldest falls due. If it leaves a due request behind, it must see to its own waking.
class DelayLine {
 public:
  explicit DelayLine(Clocked& owner) : owner_(owner) {}

  [[nodiscard]] Clocked& owner() const { return owner_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return queue_.empty(); }
  /// Of the oldest request; kNever if there is none.
  [[nodiscard]] Cycle first_due() const { return first_due_; }
  /// The oldest request, if it is due.
  [[nodiscard]] Request* due(Cycle now) { return now >= first_due_ ? &queue_.front() : nullptr; }

  void push(Request& request, Cycle due) {
    request.due = due;
    queue_.push_back(request);
    if (size_++ != 0) return;
    first_due_ = due;
    owner_.wake_at(due);
  }

  Request& pop() {
    Request& request = queue_.pop();
    if (--size_ == 0) {
      first_due_ = kNever;
      return request;
    }
    const Request& first = queue_.front();
    if (first.next != nullptr) first.next->prefetch();
    first_due_ = first.due;
    owner_.wake_if_ahead(first_due_);
    return request;
  }

  /// Makes a request the oldest, and due, without waking the owner.
  void put_back(Request& request) {
    request.due = first_due_ = 0;
    queue_.push_front(request);
    ++size_;
  }

 private:
  Cycle first_due_ = kNever;
  RequestQueue queue_;
  std::size_t size_ = 0;
  Clocked& owner_;
};

}  // namespace warpline
