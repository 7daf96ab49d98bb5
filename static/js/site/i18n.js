// Django's catalogue, which every page loads before its modules.

/**
 * @typedef {object} Catalogue
 * @property {(text: string) => string} gettext
 * @property {(one: string, many: string, count: number) => string} ngettext
 * @property {(text: string, values: object, named: true) => string} interpolate
 */

/** @returns {Catalogue} */
const catalogue = () => Reflect.get(globalThis, "django");

/**
 * @param {string} text may hold placeholders such as %(name)s
 * @param {Record<string, string | number>} [values]
 */
export const gettext = (text, values = {}) =>
  catalogue().interpolate(catalogue().gettext(text), values, true);

/**
 * @param {string} one
 * @param {string} many
 * @param {number} count fills %(count)s
 * @param {Record<string, string | number>} [values]
 */
export const ngettext = (one, many, count, values = {}) =>
  catalogue().interpolate(catalogue().ngettext(one, many, count), { count, ...values }, true);
