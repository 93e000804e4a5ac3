package dev.stowage.kubernetes;

/** What input may ask of memory and time. */
final class Limits {
  /** Ten times what etcd stores in one object. */
  static final int OBJECT_CHARACTERS = 16 << 20;

  /** More than etcd stores in one object. SnakeYAML's time grows with the square of a word. */
  static final int YAML_LINE_CHARACTERS = 2 << 20;

  /** Counting each alias as what it stands for. */
  static final int OBJECT_VALUES = 1_000_000;

  static final int DEPTH = 100;
  static final int PODS = 1_000_000;
  static final int NODES = 100_000;

  private Limits() {}
}
