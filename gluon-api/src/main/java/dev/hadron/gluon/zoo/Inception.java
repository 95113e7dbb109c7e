package dev.hadron.gluon.zoo;

import dev.hadron.gluon.Layer;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.AvgPool2D;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Concatenate;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.GlobalPool;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import java.util.List;

/**
 * Szegedy et al., "Rethinking the Inception architecture for computer vision" (2015), without its
 * auxiliary classifier.
 */
final class Inception {
  private Inception() {}

  static List<Layer> features() {
    return List.of(
        halving(32),
        unit(Conv2D.of(32, 3)),
        same(64, 3, 3),
        maxPool(),
        point(80),
        unit(Conv2D.of(192, 3)),
        maxPool(),
        fine(32),
        fine(64),
        fine(64),
        firstReduction(),
        factorized(128),
        factorized(160),
        factorized(160),
        factorized(192),
        secondReduction(),
        coarse(),
        coarse(),
        GlobalPool.average(),
        Dropout.of(0.5));
  }

  private static Layer fine(int pooledFilters) {
    return Concatenate.of(
        1,
        Sequential.of(point(64)),
        Sequential.of(point(48), same(64, 5, 5)),
        Sequential.of(point(64), same(96, 3, 3), same(96, 3, 3)),
        pooled(pooledFilters));
  }

  private static Layer firstReduction() {
    return Concatenate.of(
        1,
        Sequential.of(halving(384)),
        Sequential.of(point(64), same(96, 3, 3), halving(96)),
        Sequential.of(maxPool()));
  }

  private static Layer factorized(int inner) {
    return Concatenate.of(
        1,
        Sequential.of(point(192)),
        Sequential.of(point(inner), same(inner, 1, 7), same(192, 7, 1)),
        Sequential.of(
            point(inner), same(inner, 7, 1), same(inner, 1, 7), same(inner, 7, 1), same(192, 1, 7)),
        pooled(192));
  }

  private static Layer secondReduction() {
    return Concatenate.of(
        1,
        Sequential.of(point(192), halving(320)),
        Sequential.of(point(192), same(192, 1, 7), same(192, 7, 1), halving(192)),
        Sequential.of(maxPool()));
  }

  private static Layer coarse() {
    return Concatenate.of(
        1,
        Sequential.of(point(320)),
        forked(point(384)),
        forked(point(448), same(384, 3, 3)),
        pooled(192));
  }

  private static Layer forked(Layer... trunk) {
    return Sequential.of(
        Sequential.of(trunk),
        Concatenate.of(1, Sequential.of(same(384, 1, 3)), Sequential.of(same(384, 3, 1))));
  }

  private static Layer pooled(int filters) {
    return Sequential.of(AvgPool2D.of(3).stride(1).padding(1), point(filters));
  }

  private static Layer maxPool() {
    return MaxPool2D.of(3).stride(2);
  }

  private static Layer point(int filters) {
    return same(filters, 1, 1);
  }

  private static Layer same(int filters, int height, int width) {
    return unit(Conv2D.of(filters, height, width).padding(height / 2, width / 2));
  }

  private static Layer halving(int filters) {
    return unit(Conv2D.of(filters, 3).stride(2));
  }

  private static Layer unit(Conv2D conv) {
    return Sequential.of(conv.noBias(), BatchNorm.of().epsilon(1e-3), Activation.relu());
  }
}
