#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

namespace graft {

/// The tie of a reader or a transaction to a SymbolTree. It turns false when the tree is dropped, moved or assigned to.
class Watch {
public:
    Watch() = default;
    Watch(const Watch& other) { join(other); }
    Watch& operator=(const Watch& other) {
        if (this == &other) return *this;
        end();
        join(other);
        return *this;
    }
    ~Watch() { end(); }

    explicit operator bool() const { return link_ != nullptr; }

    void end() {
        if (link_ == nullptr) return;
        if (older_ != nullptr) older_->link_ = link_;
        *std::exchange(link_, nullptr) = older_;
    }

private:
    friend class Identity;

    Watch(Watch*& link, bool reads) : reads_(reads) { enter(link); }

    void join(const Watch& other) {
        reads_ = other.reads_;
        if (other) enter(other.older_);
    }
    // Not inlined: GCC would warn of the address of a local, though the destructor takes it back.
    [[gnu::noinline]] void enter(Watch*& link) {
        older_ = std::exchange(link, this);
        link_ = &link;
        if (older_ != nullptr) older_->link_ = &older_;
    }

    /// What points to this one.
    Watch** link_ = nullptr;
    mutable Watch* older_ = nullptr;
    bool reads_ = false;
};

/// What tells one tree from all others, and who watches it. A copy is another tree; a move takes the handles along.
class Identity {
public:
    Identity() = default;
    Identity(const Identity& /*other*/) {}
    Identity(Identity&& other) noexcept : stamp_(other.renew()) {}
    Identity& operator=(Identity other) noexcept {
        end_newer_than(nullptr);
        stamp_ = other.stamp_;
        return *this;
    }
    ~Identity() { end_newer_than(nullptr); }

    [[nodiscard]] std::uint32_t stamp() const { return stamp_; }
    [[nodiscard]] Watch watch(bool reads) const { return {newest_, reads}; }
    [[nodiscard]] bool is_watched() const { return newest_ != nullptr; }

    /// Whether it has a reader that is newer than `since`, or any reader if that is null.
    [[nodiscard]] bool is_read(const Watch* since = nullptr) const {
        const Watch* each = newest_;
        while (each != since && !each->reads_) each = each->older_;
        return each != since;
    }

    void end_newer_than(const Watch* watch) {
        while (newest_ != watch) newest_->end();
    }

    /// The watches go with their stamp.
    void swap(Identity& other) noexcept {
        std::swap(stamp_, other.stamp_);
        std::swap(newest_, other.newest_);
        if (newest_ != nullptr) newest_->link_ = &newest_;
        if (other.newest_ != nullptr) other.newest_->link_ = &other.newest_;
    }

private:
    // Time and address tell trees apart with no counter that threads would share.
    [[nodiscard]] std::uint32_t fresh_stamp() const {
        const auto now = static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
        return static_cast<std::uint32_t>(
            ((now ^ (reinterpret_cast<std::uintptr_t>(this) << 20)) * 0x9E3779B97F4A7C15) >> 32);
    }

    /// Returns the old stamp.
    std::uint32_t renew() {
        end_newer_than(nullptr);
        return std::exchange(stamp_, fresh_stamp());
    }

    std::uint32_t stamp_ = fresh_stamp();
    mutable Watch* newest_ = nullptr;
};

}  // namespace graft
