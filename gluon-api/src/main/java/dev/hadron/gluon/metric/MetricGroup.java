package dev.hadron.gluon.metric;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.NDArray;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Several metrics of the same predictions. It owns them, and closes them. */
public final class MetricGroup implements AutoCloseable {
  private final List<Metric> metrics;

  private MetricGroup(List<Metric> metrics) {
    this.metrics = metrics;
  }

  /** Groups metrics, whose names must differ. */
  public static MetricGroup of(Metric... metrics) {
    List<String> names = Stream.of(metrics).map(Metric::name).toList();
    require(
        Set.copyOf(names).size() == names.size(),
        "MetricGroup: the metrics' names must differ, but they are %s",
        names);
    return new MetricGroup(List.of(metrics));
  }

  /** Gives a batch to each metric in turn, without waiting for it. */
  public void update(NDArray prediction, NDArray label) {
    metrics.forEach(metric -> metric.update(prediction, label));
  }

  /** Waits for the batches so far, and returns each metric's value by its name, in order. */
  public Map<String, Double> values() {
    var values = new LinkedHashMap<String, Double>();
    metrics.forEach(metric -> values.put(metric.name(), metric.value()));
    return Collections.unmodifiableMap(values);
  }

  /** Forgets all batches. */
  public void reset() {
    metrics.forEach(Metric::reset);
  }

  @Override
  public void close() {
    metrics.forEach(Metric::close);
  }
}
