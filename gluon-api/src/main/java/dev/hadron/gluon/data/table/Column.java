package dev.hadron.gluon.data.table;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cells of a column, end to end, since a string for each would take ten times the memory. */
final class Column {
  private final String name;
  private final int number;
  private final StringBuilder text = new StringBuilder();
  private int[] starts = new int[16];
  private int size;

  Column(String name, int number) {
    this.name = name;
    this.number = number;
  }

  String name() {
    return name;
  }

  /** Returns its place in the file, from 1. */
  int number() {
    return number;
  }

  void add(String cell) {
    size++;
    if (size == starts.length) {
      starts = Arrays.copyOf(starts, size + size / 2);
    }
    starts[size] = text.append(cell).length();
  }

  String get(int row) {
    return text.substring(starts[row], starts[row + 1]);
  }

  Stream<String> cells() {
    return IntStream.range(0, size).mapToObj(this::get);
  }
}
