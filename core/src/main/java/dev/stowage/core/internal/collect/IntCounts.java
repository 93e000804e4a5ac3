package dev.stowage.core.internal.collect;

/**
 * A map from ints that are not negative to ints, in which an absent key has the value 0. It is one
 * array with linear probing, as a boxed map would cost a scan several cache misses a machine.
 */
public final class IntCounts {
  private static final int MIN_PAIRS = 2;

  public interface Visitor {
    void accept(int key, int value);
  }

  /** Pairs of key and value; a pair with the value 0 is empty. At most half are in use. */
  private int[] table = new int[2 * MIN_PAIRS];

  private int size;

  public int get(int key) {
    return table[find(key) + 1];
  }

  /** Returns the new value. */
  public int add(int key, int delta) {
    int at = find(key);
    int value = table[at + 1] + delta;
    store(at, key, value);
    return value;
  }

  public void put(int key, int value) {
    store(find(key), key, value);
  }

  /** How many keys have a value other than 0. */
  public int size() {
    return size;
  }

  /** The least key that has a value other than 0. */
  public int leastKey() {
    int least = Integer.MAX_VALUE;
    for (int at = 0; at < table.length; at += 2) {
      least = table[at + 1] == 0 ? least : Math.min(least, table[at]);
    }
    return least;
  }

  /** In no meaningful order. */
  public void forEach(Visitor visitor) {
    for (int at = 0; at < table.length; at += 2) {
      if (table[at + 1] != 0) {
        visitor.accept(table[at], table[at + 1]);
      }
    }
  }

  private void store(int at, int key, int value) {
    boolean present = table[at + 1] != 0;
    table[at] = key;
    table[at + 1] = value;
    if (!present && value != 0 && ++size > table.length / 4) {
      resize(2 * table.length);
    } else if (present && value == 0) {
      closeGap(at);
      if (--size < table.length / 32) {
        resize(table.length / 2);
      }
    }
  }

  /** Where the key is, or the empty pair where it would go. */
  private int find(int key) {
    int at = home(key);
    while (table[at + 1] != 0 && table[at] != key) {
      at = next(at);
    }
    return at;
  }

  private int home(int key) {
    int hash = key * 0x9e3779b9;
    return ((hash ^ hash >>> 16) << 1) & (table.length - 1);
  }

  private int next(int at) {
    return (at + 2) & (table.length - 1);
  }

  /** Moves back the pairs that a search would no longer reach. */
  private void closeGap(int gap) {
    int mask = table.length - 1;
    for (int at = next(gap); table[at + 1] != 0; at = next(at)) {
      if (((at - home(table[at])) & mask) >= ((at - gap) & mask)) {
        table[gap] = table[at];
        table[gap + 1] = table[at + 1];
        table[at + 1] = 0;
        gap = at;
      }
    }
  }

  private void resize(int length) {
    int[] old = table;
    table = new int[length];
    for (int from = 0; from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        System.arraycopy(old, from, table, find(old[from]), 2);
      }
    }
  }
}
