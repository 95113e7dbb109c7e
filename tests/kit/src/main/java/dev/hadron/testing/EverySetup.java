package dev.hadron.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a test, in place of {@code @Test}, that runs once under each of {@link Setup#all}. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(SetupInvocations.class)
@HadronTest
@SuppressWarnings("exports") // only JUnit touches the extension
public @interface EverySetup {}
