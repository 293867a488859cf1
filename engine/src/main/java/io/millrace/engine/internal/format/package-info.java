/**
 * What the importers share: access to a model's files, the rule table, and the exception by which a rule refuses a
 * node. Each format has a subpackage, and no format depends on another.
 */
@NullMarked
package io.millrace.engine.internal.format;

import org.jspecify.annotations.NullMarked;
