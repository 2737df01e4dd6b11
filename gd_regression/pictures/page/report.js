// The switch between light and dark, and the link that saves the config.

document.querySelector(".theme").addEventListener("click", () => {
  const root = document.documentElement;
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
});

const config = new Blob([document.querySelector("#replay pre").textContent], { type: "application/toml" });
document.querySelector("#replay a").href = URL.createObjectURL(config);
