// Zooming marks the chosen frame and its ancestors; the style sheet does the rest.
const flame = document.getElementById("flame");
if (flame) {
  const zoom = (frame) => {
    for (const each of flame.querySelectorAll(".chosen")) each.classList.remove("chosen");
    for (; frame; frame = frame.parentElement.closest(".frame")) frame.classList.add("chosen");
  };
  const describe = (event) => {
    const button = event.target.closest("button");
    if (button) document.getElementById("pointed").textContent = button.title;
  };
  flame.addEventListener("click", (event) => {
    if (event.target.closest("button")) zoom(event.target.closest(".frame"));
  });
  flame.addEventListener("mouseover", describe);
  flame.addEventListener("focusin", describe);
  document.addEventListener("keydown", (event) => event.key === "Escape" && zoom(null));
}
