package dev.hadron.suites.faults;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.CustomFunction;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.StorageType;
import dev.hadron.engine.Engine;
import dev.hadron.gluon.Checkpoint;
import dev.hadron.gluon.Hybridization;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Predictor;
import dev.hadron.gluon.SymbolBlock;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.Embedding;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Nadam;
import dev.hadron.graph.ControlFlow;
import dev.hadron.graph.Symbol;
import dev.hadron.ops.Sampling;
import dev.hadron.suites.support.Functions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Small programs that between them take most paths through the library. Each closes what it makes.
 */
enum Workload {
  EAGER_TRAINING {
    @Override
    NDArray compute(Path folder) {
      try (var net = convolutional();
          var trainer = new Trainer(net.parameters(), Adam.of(0.1))) {
        return train(net, trainer, images());
      }
    }
  },
  STATIC_TRAINING {
    @Override
    NDArray compute(Path folder) {
      try (var net = convolutional();
          var trainer = new Trainer(net.parameters(), Nadam.of(0.1))) {
        net.hybridize(Hybridization.of().staticAlloc().staticShape());
        trainer.setMaxGradientNorm(1);
        return train(net, trainer, images());
      }
    }
  },
  HALF_PRECISION_WITH_ACCUMULATION {
    @Override
    NDArray compute(Path folder) {
      try (var net = initialized(Sequential.of(Dense.of(4), Dense.of(3)));
          var trainer = new Trainer(net.parameters(), Adam.of(0.1))) {
        net.apply(images());
        net.cast(DType.FLOAT16);
        trainer.setAccumulation(2);
        return train(net, trainer, images().asType(DType.FLOAT16));
      }
    }
  },
  SPARSE_TRAINING {
    @Override
    NDArray compute(Path folder) {
      try (var net = initialized(Embedding.of(50, 3).sparseGradient());
          var trainer = new Trainer(net.parameters(), Adam.of(0.1))) {
        return train(net, trainer, NDArray.of(new int[] {7, 42, 7}));
      }
    }
  },
  SPARSE_ARRAYS {
    @Override
    NDArray compute(Path folder) {
      NDArray x = Sampling.normal(0, 1, Shape.of(5, 6)).relu().toStorage(StorageType.CSR);
      x.addInPlace(x.square());
      NDArrays.save(folder.resolve("sparse"), Map.of("x", x));
      return NDArrays.load(folder.resolve("sparse")).get("x").matmul(NDArray.ones(6, 2));
    }
  },
  LOOP_AND_SECOND_DERIVATIVE {
    @Override
    NDArray compute(Path folder) {
      NDArray x = Sampling.normal(0, 1, Shape.of(3, 2));
      x.attachGrad();
      try (var loop = Functions.block(true, Workload::recur);
          var _ = Autograd.record()) {
        Autograd.grad(new Cube().apply(loop.apply(x)).sum(), x).square().backward();
      }
      return x.grad();
    }
  },
  BOUND_SYMBOL {
    @Override
    NDArray compute(Path folder) {
      Symbol symbol = Symbol.of(Symbol.variable("x").matmul(Symbol.variable("w")).tanh());
      try (var executor =
              symbol.bind(
                  Map.of("x", NDArray.ones(2, 3), "w", Sampling.normal(0, 1, Shape.of(3, 4))),
                  Map.of("w", GradientMode.WRITE));
          var larger = executor.reshape(Map.of("x", Shape.of(5, 3)))) {
        larger.forward(Map.of("x", NDArray.ones(5, 3)), true);
        larger.backward();
        return executor.grad("w").copy();
      }
    }
  },
  EXPORT_AND_SERVING {
    @Override
    NDArray compute(Path folder) {
      try (var net = convolutional()) {
        net.export(folder.resolve("net"), images());
      }
      Path symbol = folder.resolve("net-symbol.json");
      Path parameters = folder.resolve("net-0000.params");
      try (var predictor = Predictor.load(symbol, parameters);
          var block = SymbolBlock.load(symbol, parameters);
          var copied = Predictor.of(block)) {
        return predictor.predict(images()).add(copied.predict(images()));
      }
    }
  },
  LOADER_AND_CHECKPOINT {
    @Override
    NDArray compute(Path folder) {
      try (var net = initialized(Dense.of(2));
          var trainer = new Trainer(net.parameters(), Adam.of(0.1));
          var loader = DataLoader.of(Dataset.of(images(), NDArray.zeros(4)), 2).shuffle()) {
        for (Batch batch : loader) {
          trainer.minimize(Autograd.record(() -> net.apply(batch.data()).square().mean()));
        }
        var checkpoint = Checkpoint.of().with("net", net).with("trainer", trainer);
        checkpoint.save(folder.resolve("checkpoint"));
        checkpoint.restore(folder.resolve("checkpoint"));
        return train(net, trainer, images());
      }
    }
  },
  SEVERAL_DEVICES {
    @Override
    NDArray compute(Path folder) {
      List<Context> devices = List.of(Context.cpu(0), Context.cpu(1));
      try (var net = initialized(Dense.of(2));
          var trainer = new Trainer(net.parameters(), Adam.of(0.1))) {
        net.apply(images());
        net.to(devices.getLast());
        net.to(devices);
        NDArray x = images();
        trainer.minimize(
            Autograd.record(
                () ->
                    net.apply(x)
                        .sum()
                        .add(net.apply(x.to(devices.getLast())).sum().to(x.context()))));
        return net.apply(x);
      }
    }
  };

  private record Cube() implements CustomFunction {
    @Override
    public List<NDArray> forward(List<NDArray> x) {
      return List.of(x.getFirst().pow(3));
    }

    @Override
    public List<NDArray> backward(List<NDArray> x, List<NDArray> y, List<NDArray> dy) {
      return List.of(dy.getFirst().mul(x.getFirst().square()).mul(3));
    }
  }

  abstract NDArray compute(Path folder);

  /** Returns the same numbers each time, or throws the first failure of any of its tasks. */
  final double[] run(Path folder) {
    Sampling.seed(1);
    try (var _ = Scope.open()) {
      double[] values = compute(folder).toDoubleArray();
      Engine.get().waitAll();
      return values;
    }
  }

  private static NDArray images() {
    return Sampling.normal(0, 1, Shape.of(4, 8, 12, 12));
  }

  private static Sequential convolutional() {
    return initialized(
        Sequential.of(
            Conv2D.of(16, 3),
            BatchNorm.of(),
            Activation.relu(),
            MaxPool2D.of(2),
            Dropout.of(0.2),
            Dense.of(3)));
  }

  private static <B extends Layer> B initialized(B block) {
    try {
      block.initialize(Initializer.xavier());
      return block;
    } catch (RuntimeException e) {
      block.close();
      throw e;
    }
  }

  private static NDArray train(Layer net, Trainer trainer, NDArray x) {
    for (int step = 0; step < 2; step++) {
      trainer.minimize(Autograd.record(() -> net.apply(x).asType(DType.FLOAT32).tanh().mean()));
    }
    return net.apply(x);
  }

  private static NDArray recur(NDArray sequence) {
    return ControlFlow.foreach(
            List.of(sequence),
            List.of(NDArray.zeros(2)),
            (row, state) -> {
              NDArray next = row.getFirst().add(state.getFirst()).tanh();
              return new ControlFlow.Step(List.of(next), List.of(next));
            })
        .outputs()
        .getFirst();
  }
}
