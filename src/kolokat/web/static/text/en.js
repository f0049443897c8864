// The interface in English.

import documents from "./en/documents.js";
import frame from "./en/frame.js";
import review from "./en/review.js";
import study from "./en/study.js";

export default { ...frame, ...documents, ...review, ...study };
