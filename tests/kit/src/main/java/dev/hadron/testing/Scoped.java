package dev.hadron.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs each test in a {@link dev.hadron.Scope}, so that it need not close its temporaries. What is
 * in no scope, such as a block's parameters, still counts as a leak. Implies {@link HadronTest}.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@HadronTest
public @interface Scoped {}
