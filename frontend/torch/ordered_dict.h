/// \file
/// A map that remembers the order in which its keys were added, as Python's `dict` does.
#pragma once

#include <c10/util/ArrayRef.h>

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace torch {

/// Values in order, each also reachable by its key. Adding one invalidates references to the
/// others.
template <class Key, class Value>
class OrderedDict {
 public:
  /// A key and its value.
  class Item {
   public:
    /// Pairs them.
    Item(Key key, Value value) : pair_(std::move(key), std::move(value)) {}
    /// \name The parts
    /// @{
    const Key& key() const { return pair_.first; }
    Value& value() { return pair_.second; }
    const Value& value() const { return pair_.second; }
    Value& operator*() { return value(); }
    const Value& operator*() const { return value(); }
    Value* operator->() { return &value(); }
    const Value* operator->() const { return &value(); }
    const std::pair<Key, Value>& pair() const { return pair_; }
    /// @}

   private:
    std::pair<Key, Value> pair_;
  };

  using Iterator = typename std::vector<Item>::iterator;             ///< Walks over the items.
  using ConstIterator = typename std::vector<Item>::const_iterator;  ///< Only reads them.

  /// An empty one. Errors call its keys `key_description`.
  explicit OrderedDict(std::string key_description = "key")
      : key_description_(std::move(key_description)) {}
  /// One with these items.
  OrderedDict(std::initializer_list<Item> items) : OrderedDict("key") {
    for (const Item& item : items) insert(item.key(), item.value());
  }

  /// Adds an item at the end. Its key must be new.
  Value& insert(Key key, Value value) {
    TORCH_CHECK(!contains(key), "there is a ", key_description_, " called '", key, "' already");
    items_.emplace_back(key, std::move(value));
    places_.emplace(std::move(key), items_.size() - 1);
    return items_.back().value();
  }

  /// Adds the items of `other` at the end. Their keys must be new.
  void update(const OrderedDict& other) {
    for (const Item& item : other) insert(item.key(), item.value());
  }
  /// Removes the item of `key`, which must be there.
  void erase(const Key& key) {
    TORCH_CHECK(contains(key), "there is no ", key_description_, " called '", key, "'");
    const size_t place = places_.extract(key).mapped();
    items_.erase(items_.begin() + place);
    for (size_t i = place; i < items_.size(); ++i) places_[items_[i].key()] = i;
  }

  /// What errors call its keys.
  const std::string& key_description() const { return key_description_; }
  /// Whether an item has this key.
  bool contains(const Key& key) const { return places_.contains(key); }
  /// The value of `key`, or null.
  const Value* find(const Key& key) const {
    return contains(key) ? &items_[places_.at(key)].value() : nullptr;
  }
  /// The value of `key`, or null.
  Value* find(const Key& key) { return const_cast<Value*>(std::as_const(*this).find(key)); }
  /// The value of `key`, which must be there.
  const Value& operator[](const Key& key) const {
    TORCH_CHECK(contains(key), "there is no ", key_description_, " called '", key, "'");
    return *find(key);
  }
  /// The value of `key`, which must be there.
  Value& operator[](const Key& key) { return const_cast<Value&>(std::as_const(*this)[key]); }
  /// The item at a position.
  const Item& operator[](size_t index) const { return c10::ArrayRef<Item>(items_).at(index); }
  /// The item at a position.
  Item& operator[](size_t index) { return const_cast<Item&>(std::as_const(*this)[index]); }

  /// \name The members of a standard container, over the items
  /// @{
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  size_t size() const { return items_.size(); }
  bool is_empty() const { return items_.empty(); }
  Item& front() { return (*this)[size_t{0}]; }
  const Item& front() const { return (*this)[size_t{0}]; }
  Item& back() { return (*this)[size() - 1]; }
  const Item& back() const { return (*this)[size() - 1]; }
  void reserve(size_t capacity) { items_.reserve(capacity); }
  void clear() {
    items_.clear();
    places_.clear();
  }
  bool operator==(const OrderedDict& other) const { return pairs() == other.pairs(); }
  /// @}

  /// The keys and values, in order.
  std::vector<std::pair<Key, Value>> pairs() const {
    std::vector<std::pair<Key, Value>> result;
    result.reserve(size());
    for (const Item& item : items_) result.push_back(item.pair());
    return result;
  }
  /// The items, in order.
  const std::vector<Item>& items() const { return items_; }
  /// The keys, in order.
  std::vector<Key> keys() const {
    std::vector<Key> result;
    result.reserve(size());
    for (const Item& item : items_) result.push_back(item.key());
    return result;
  }
  /// The values, in order.
  std::vector<Value> values() const {
    std::vector<Value> result;
    result.reserve(items_.size());
    for (const Item& item : items_) result.push_back(item.value());
    return result;
  }

 private:
  std::vector<Item> items_;
  std::unordered_map<Key, size_t> places_;
  std::string key_description_;
};

}  // namespace torch
