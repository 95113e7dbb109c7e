package dev.hadron.gluon.train;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What one pass over the training data gave. Each map has {@code loss}, and then each metric by its
 * name.
 *
 * @param number counted from 1
 * @param training averages over the pass, while the weights were changing
 * @param validation empty if there is no validation data
 */
public record Epoch(int number, Map<String, Double> training, Map<String, Double> validation) {
  /** Copies the maps, in their order. */
  public Epoch {
    training = Collections.unmodifiableMap(new LinkedHashMap<>(training));
    validation = Collections.unmodifiableMap(new LinkedHashMap<>(validation));
  }

  /**
   * Returns such text as {@code loss 0.3100, accuracy 0.8900; validation loss 0.3500, accuracy
   * 0.8700}.
   */
  @Override
  public String toString() {
    return text(training) + (validation.isEmpty() ? "" : "; validation " + text(validation));
  }

  private static String text(Map<String, Double> values) {
    return values.entrySet().stream()
        .map(each -> String.format(Locale.ROOT, "%s %.4f", each.getKey(), each.getValue()))
        .collect(Collectors.joining(", "));
  }
}
