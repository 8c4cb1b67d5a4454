#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace faultline {

// A queue for hot paths. It grows by doubling, and keeps the objects of popped slots alive, so
// that a slot's own buffers serve again and a steady run allocates nothing.
template <typename T>
class Ring {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }

  T& operator[](std::size_t offset) { return slots_[(head_ + offset) & mask_]; }
  const T& operator[](std::size_t offset) const { return slots_[(head_ + offset) & mask_]; }
  T& front() { return slots_[head_]; }
  const T& front() const { return slots_[head_]; }

  // The new last slot, holding whatever it held before.
  T& push() {
    if (size_ > mask_) [[unlikely]] {
      grow();
    }
    return (*this)[size_++];
  }

  void pop(std::size_t count = 1) {
    head_ = (head_ + count) & mask_;
    size_ -= count;
  }

  void pop_last() { --size_; }
  void clear() { pop(size_); }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(2 * slots_.size());
    for (std::size_t offset = 0; offset < size_; ++offset) {
      larger[offset] = std::move((*this)[offset]);
    }
    slots_ = std::move(larger);
    head_ = 0;
    mask_ = slots_.size() - 1;
  }

  std::vector<T> slots_ = std::vector<T>(1);
  std::size_t mask_ = 0;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace faultline
