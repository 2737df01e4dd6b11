// The link that saves the config.

const config = new Blob([document.querySelector("#replay pre").textContent], { type: "application/toml" });
document.querySelector("#replay a").href = URL.createObjectURL(config);
