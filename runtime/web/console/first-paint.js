// Not a module, so that it runs before anything is painted in the wrong colours.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
