package dev.hadron.testing;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Turns an {@link EverySetup} test into one invocation for each setup. */
final class SetupInvocations implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    return Setup.all().stream().map(Invocation::new);
  }

  private static final class Invocation
      implements TestTemplateInvocationContext,
          BeforeEachCallback,
          AfterEachCallback,
          ParameterResolver {
    private final Setup setup;
    private Runnable restore = () -> {};

    Invocation(Setup setup) {
      this.setup = setup;
    }

    @Override
    public String getDisplayName(int invocationIndex) {
      return setup.toString();
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
      restore = setup.activate();
    }

    @Override
    public void afterEach(ExtensionContext context) {
      restore.run();
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Setup.class;
    }

    @Override
    public Setup resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return setup;
    }
  }
}
