#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <graft/support/assert.hpp>
#include <graft/support/id.hpp>
#include <span>
#include <type_traits>
#include <utility>

namespace graft {

/// A vector of plain data. It grows by realloc, which moves the pages of a large graph without copying them.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;
    Buffer(const Buffer& other) { append(other); }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer() { std::free(static_cast<void*>(data_)); }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    T* data() { return data_; }
    T* begin() { return data_; }
    T* end() { return data_ + size_; }
    T& back() { return (*this)[size_ - 1]; }
    [[nodiscard]] const T* data() const { return data_; }
    [[nodiscard]] const T* begin() const { return data_; }
    [[nodiscard]] const T* end() const { return data_ + size_; }
    [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }
    [[nodiscard]] std::span<const T> from(std::size_t first) const { return {data_ + first, size_ - first}; }

    T& operator[](std::size_t index) {
        GRAFT_ASSERT(index < size_, "index out of range");
        return data_[index];
    }
    const T& operator[](std::size_t index) const {
        GRAFT_ASSERT(index < size_, "index out of range");
        return data_[index];
    }

    /// Adds `count` elements for the caller to fill in.
    [[gnu::always_inline]] T* extend(std::size_t count) {
        reserve(size_ + count);
        return data_ + std::exchange(size_, size_ + count);
    }
    [[gnu::always_inline]] void push_back(T element) { *extend(1) = element; }
    [[gnu::always_inline]] void append(std::span<const T> elements) {
        T* out = extend(elements.size());
        for (const T& element : elements) *out++ = element;
    }
    T pop_back() { return data_[--size_]; }
    void truncate(std::size_t size) { size_ = size; }
    void clear() { size_ = 0; }
    [[gnu::noinline]] void grow_to(std::size_t size) {
        if (size <= size_) return;
        const std::size_t added = size - size_;
        std::fill_n(extend(added), added, T{});
    }
    [[gnu::always_inline]] void reserve(std::size_t capacity) {
        if (capacity > capacity_) [[unlikely]]
            reallocate(capacity);
    }

private:
    [[gnu::noinline]] void reallocate(std::size_t needed) {
        capacity_ = std::max({needed, capacity_ + (capacity_ / 2), std::size_t{16}});
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
        void* moved = std::realloc(static_cast<void*>(data_), capacity_ * sizeof(T));
        if (moved == nullptr) std::abort();
        data_ = static_cast<T*>(moved);
    }
    void swap(Buffer& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// Rows that hand out their own ids. Row 0 belongs to the id that means none.
template <class Key, class Row>
class Table {
public:
    Table() { rows_.push_back(Row{}); }

    Row& operator[](Key key) { return rows_[key.index]; }
    const Row& operator[](Key key) const { return rows_[key.index]; }
    /// One more than the highest index.
    [[nodiscard]] std::size_t size() const { return rows_.size(); }

    [[gnu::always_inline]] Key add(const Row& row) {
        rows_.push_back(row);
        return Key{rows_.size() - 1};
    }
    /// Adds `count` rows for the caller to fill in, and returns the first.
    [[gnu::always_inline]] Key extend(std::size_t count) {
        rows_.extend(count);
        return Key{rows_.size() - count};
    }
    void truncate(std::size_t size) { rows_.truncate(size); }
    void reserve(std::size_t size) { rows_.reserve(size); }

private:
    Buffer<Row> rows_;
};

/// Facts about ids that another table hands out. It takes no memory until it is written.
template <class Key, class Row>
class SideTable {
public:
    [[nodiscard, gnu::always_inline]] Row operator[](Key key) const {
        return key.index < rows_.size() ? rows_[key.index] : Row{};
    }
    [[gnu::always_inline]] Row& at(Key key) {
        if (key.index >= rows_.size()) [[unlikely]]
            rows_.grow_to((std::size_t{key.index} * 3 / 2) + 16);
        return rows_[key.index];
    }
    [[nodiscard]] bool empty() const { return rows_.empty(); }
    void reserve(std::size_t size) { rows_.grow_to(size); }
    void clear() { rows_.clear(); }

private:
    Buffer<Row> rows_;
};

}  // namespace graft
