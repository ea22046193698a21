import { arrival, closeOthers } from "../participant/identity";
import { Answers } from "../sync/answers";
import { DeviceStorage } from "../sync/device-storage";

const storage = new DeviceStorage();
// Someone who has pressed Back by mistake can still go forward to their work.
if (arrival() !== "back_forward") closeOthers(storage);
Answers.sendLeftByOthers(storage);
