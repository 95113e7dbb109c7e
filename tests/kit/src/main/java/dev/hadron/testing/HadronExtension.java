package dev.hadron.testing;

import dev.hadron.Autograd;
import dev.hadron.HadronException;
import dev.hadron.Scope;
import dev.hadron.engine.Engine;
import dev.hadron.ops.Sampling;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Does what {@link HadronTest} says. */
final class HadronExtension implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(HadronExtension.class);
  private static final long RANDOM_SEED = new SplittableRandom().nextLong();

  private record Run(
      long runSeed,
      RandomGenerator random,
      LeakCheck leaks,
      Autograd.Mode modes,
      @Nullable Scope scope) {}

  @Override
  public void beforeEach(ExtensionContext context) {
    long runSeed = runSeed(context);
    // Not the invocation's number, so that every setup of a test sees the same data.
    var random = new SplittableRandom(31 * runSeed + testName(context).hashCode());
    Sampling.seed(random.nextLong());
    var leaks = new LeakCheck();
    context
        .getStore(NAMESPACE)
        .put(
            Run.class,
            new Run(
                runSeed, random, leaks, Autograd.pause(), isScoped(context) ? Scope.open() : null));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Run run = context.getStore(NAMESPACE).remove(Run.class, Run.class);
    if (run == null) {
      return;
    }
    if (run.scope != null) {
      run.scope.close();
    }
    AssertionError problem =
        Autograd.isRecording() || Autograd.isTraining()
            ? new AssertionError("The test left an Autograd mode open.")
            : null;
    run.modes.close();
    try {
      Engine.get().waitAll();
    } catch (HadronException e) {
      problem =
          new AssertionError("A task failed, and the test did not notice: " + e.getMessage(), e);
    }
    Optional<String> leaked = run.leaks.finish();
    Optional<Throwable> thrown = context.getExecutionException();
    // A test that threw had no chance to close its arrays.
    if (problem == null && thrown.isEmpty()) {
      problem = leaked.map(AssertionError::new).orElse(null);
    }
    if (problem != null
        || thrown.filter(each -> !(each instanceof TestAbortedException)).isPresent()) {
      System.err.println(
          "To repeat: mvn test -Dtest='"
              + testName(context)
              + "' -Dhadron.seed="
              + Long.toHexString(run.runSeed)
              + settings());
    }
    if (problem != null) {
      throw problem;
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == RandomGenerator.class;
  }

  @Override
  public RandomGenerator resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Run run = context.getStore(NAMESPACE).get(Run.class, Run.class);
    if (run == null) {
      throw new ParameterResolutionException(
          "a RandomGenerator is seeded for one test, so only a test or its @BeforeEach method can"
              + " take one");
    }
    return run.random;
  }

  private static long runSeed(ExtensionContext context) {
    String seed = context.getConfigurationParameter("hadron.seed").orElse("0").strip();
    if (!seed.matches("random|\\p{XDigit}{1,16}")) {
      throw new IllegalArgumentException(
          "-Dhadron.seed must be 'random' or up to 16 hexadecimal digits, but it is '"
              + seed
              + "'");
    }
    return seed.equals("random") ? RANDOM_SEED : Long.parseUnsignedLong(seed, 16);
  }

  private static String testName(ExtensionContext context) {
    return context.getRequiredTestClass().getName()
        + "#"
        + context.getRequiredTestMethod().getName();
  }

  /** The other properties that change what runs. */
  private static String settings() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith("hadron.") && !key.equals("hadron.seed"))
        .sorted()
        .map(key -> " -D" + key + "=" + System.getProperty(key))
        .collect(Collectors.joining());
  }

  private static boolean isScoped(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getElement(), Scoped.class)
        || context.getParent().filter(HadronExtension::isScoped).isPresent();
  }
}
