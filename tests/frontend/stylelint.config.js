export default {
  extends: "stylelint-config-recommended",
  plugins: ["stylelint-use-logical"],
  rules: {
    // One style sheet serves both directions.
    "csstools/use-logical": "always",
    // It compares selectors that never meet the same element.
    "no-descending-specificity": null,
  },
};
