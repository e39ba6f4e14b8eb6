#pragma once

#include <utility>

namespace warpline {

/// A FIFO that allocates nothing: items are chained by their `next`, so each can be in one queue at a time.
/// Unlike Boost's slist it reads no item but the one it gives out, which matters as waiting items go cold.
template <typename Item>
class LinkedQueue {
 public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] Item& front() const { return *first_; }

  void push_back(Item& item) {
    item.next = nullptr;
    link(item, item);
  }

  void push_front(Item& item) {
    if (empty()) last_ = &item;
    item.next = std::exchange(first_, &item);
  }

  Item& pop() { return *std::exchange(first_, first_->next); }

  /// Moves all of `other`, which is not empty, to the back.
  void append(LinkedQueue& other) { link(*std::exchange(other.first_, nullptr), *other.last_); }

 private:
  void link(Item& first, Item& last) {
    (empty() ? first_ : last_->next) = &first;
    last_ = &last;
  }

  Item* first_ = nullptr;
  Item* last_ = nullptr;  // Stale while the queue is empty.
};

}  // namespace warpline
