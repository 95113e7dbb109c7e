package dev.hadron.gluon.train;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What one pass over the training data gave. Each map has {@code loss}, and then each metric by its
 * name.
 */
public final class Epoch {
  private final int number;
  private final Map<String, Double> training;
  private final Map<String, Double> validation;

  Epoch(int number, Map<String, Double> training, Map<String, Double> validation) {
    this.number = number;
    this.training = Collections.unmodifiableMap(training);
    this.validation = Collections.unmodifiableMap(validation);
  }

  /** Returns its number, counted from 1. */
  public int number() {
    return number;
  }

  /** Returns averages over the pass, while the weights were changing. */
  public Map<String, Double> training() {
    return training;
  }

  /** Returns the values on the validation data, or none if there is no such data. */
  public Map<String, Double> validation() {
    return validation;
  }

  /**
   * Returns such text as {@code epoch 2: loss 0.3100, accuracy 0.8900; validation loss 0.3500,
   * accuracy 0.8700}.
   */
  @Override
  public String toString() {
    return "epoch " + number + ": " + values();
  }

  String values() {
    return text(training) + (validation.isEmpty() ? "" : "; validation " + text(validation));
  }

  private static String text(Map<String, Double> values) {
    return values.entrySet().stream()
        .map(each -> String.format(Locale.ROOT, "%s %.4f", each.getKey(), each.getValue()))
        .collect(Collectors.joining(", "));
  }
}
