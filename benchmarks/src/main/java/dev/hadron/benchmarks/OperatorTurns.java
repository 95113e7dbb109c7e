package dev.hadron.benchmarks;

import dev.hadron.Scope;

/** Hadron's side of {@code benchmarks/operators.py}. */
public final class OperatorTurns {
  private OperatorTurns() {}

  /** Answers each line of input, which has a case and a number of seconds, with a median. */
  public static void main(String[] args) {
    String name = "";
    Runnable call = () -> {};
    Scope inputs = Scope.open();
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      String[] words = line.split(" ", 2);
      if (!words[0].equals(name)) {
        name = words[0];
        inputs.close();
        inputs = Scope.open();
        call = OperatorCase.valueOf(name).prepare();
      }
      Benchmarks.report(name, "hadron", Stopwatch.ofTurn(call, words[1]));
    }
  }
}
