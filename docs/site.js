// The search reads a leading dash as "without this word", so it would never find an option.
document.querySelector("input[name=query]").addEventListener("input", ({ target }) => {
  target.value = target.value.replace(/(^|\s)-+(?=\w)/g, "$1");
});
