// The review page: ties each crop to its block in the picture, whose class is the id of the crop's card.

const picture = document.querySelector(".review-picture");
const halo = picture.querySelector(".halo");

for (const [index, card] of document.querySelectorAll(".question.block").entries()) {
  const polygon = picture.querySelector(`.${card.id}`);
  const ring = () => halo.setAttribute("points", polygon.getAttribute("points"));
  for (const type of ["pointerenter", "focusin"]) card.addEventListener(type, ring);
  polygon.classList.add("listed");
  polygon.addEventListener("click", () => {
    ring();
    location.replace(`#${card.id}`);
  });
  if (!index || location.hash === `#${card.id}`) ring();
}
