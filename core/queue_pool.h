#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace faultline {

// Thousands of queues that are nearly all empty, as lists through one pool. The cell freed last is
// used next, so the cells in use stay in the cache.
template <typename T>
class QueuePool {
 public:
  class Queue {
   public:
    bool empty() const { return head_ < 0; }

   private:
    friend QueuePool;
    std::int32_t head_ = -1;
    std::int32_t tail_ = -1;
  };

  // The new last item, holding whatever its cell held before.
  T& push(Queue& queue) {
    if (free_ < 0) [[unlikely]] {
      free_ = static_cast<std::int32_t>(cells_.size());
      cells_.emplace_back();
    }
    const std::int32_t cell = free_;
    free_ = std::exchange(cells_[cell].next, -1);
    append(queue, cell);
    return cells_[cell].item;
  }

  T& front(const Queue& queue) { return cells_[queue.head_].item; }

  // It walks the list.
  const T& at(const Queue& queue, std::size_t offset) const {
    std::int32_t cell = queue.head_;
    for (; offset > 0; --offset) cell = cells_[cell].next;
    return cells_[cell].item;
  }

  void pop(Queue& queue) {
    const std::int32_t cell = queue.head_;
    queue.head_ = std::exchange(cells_[cell].next, free_);
    free_ = cell;
  }

  // To the end of another queue, without touching the item.
  void move_front(Queue& from, Queue& to) {
    const std::int32_t cell = from.head_;
    from.head_ = std::exchange(cells_[cell].next, -1);
    append(to, cell);
  }

 private:
  // Whether a queue is empty is hard to predict, so this does not branch on it.
  void append(Queue& queue, std::int32_t cell) {
    const std::array links{&queue.head_, &cells_[std::max(queue.tail_, 0)].next};
    *links[queue.empty() ? 0 : 1] = cell;
    queue.tail_ = cell;
  }

  struct Cell {
    T item;
    std::int32_t next = -1;
  };

  std::vector<Cell> cells_;
  std::int32_t free_ = -1;
};

}  // namespace faultline
