package dev.hadron.gluon.zoo;

import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Concatenate;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.GlobalPool;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import java.util.List;

/** Iandola et al., "SqueezeNet" (2016), and their cheaper version 1.1. */
final class SqueezeNet {
  private SqueezeNet() {}

  static List<Layer> original() {
    return List.of(
        Conv2D.of(96, 7).stride(2),
        Activation.relu(),
        pool(),
        fire(16),
        fire(16),
        fire(32),
        pool(),
        fire(32),
        fire(48),
        fire(48),
        fire(64),
        pool(),
        fire(64),
        Dropout.of(0.5));
  }

  static List<Layer> revised() {
    return List.of(
        Conv2D.of(64, 3).stride(2),
        Activation.relu(),
        pool(),
        fire(16),
        fire(16),
        pool(),
        fire(32),
        fire(32),
        pool(),
        fire(48),
        fire(48),
        fire(64),
        fire(64),
        Dropout.of(0.5));
  }

  static Layer head(int classes) {
    return Sequential.of(
        Conv2D.of(classes, 1), Activation.relu(), GlobalPool.average(), Flatten.of());
  }

  private static Layer pool() {
    return MaxPool2D.of(3).stride(2).ceilMode();
  }

  private static Layer fire(int squeezed) {
    return Sequential.of(
        rectified(squeezed, 1),
        Concatenate.of(1, rectified(4 * squeezed, 1), rectified(4 * squeezed, 3)));
  }

  private static Layer rectified(int filters, int size) {
    return Sequential.of(Conv2D.of(filters, size).padding(size / 2), Activation.relu());
  }
}
