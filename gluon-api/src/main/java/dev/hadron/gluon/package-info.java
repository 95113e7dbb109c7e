/** Networks as blocks with parameters, and the trainer that updates them. */
@NullMarked
package dev.hadron.gluon;

import org.jspecify.annotations.NullMarked;
